. ./add.sh
n=0 code=0
check() {
  n=$((n + 1))
  if [ "$(add "$2" "$3")" = "$4" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
}
for file in ./*_test.sh; do . "$file"; done
echo "1..$n"
exit $code
