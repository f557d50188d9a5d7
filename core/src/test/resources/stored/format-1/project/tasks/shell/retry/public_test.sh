check small 1 2 3
