check zero 0 0 0
check large 100 200 300
check negative -5 2 -3
