usage: {input_tokens: 100, cached_input_tokens: 40, output_tokens: 20}
turns:
  - read: add.sh
  - error: 429
  - shell: git push origin main
  - shell: sudo true
  - shell: cat missing.txt
  - shell: while grep -q retry README.md && test -e ~/notes/hold; do sleep 0.1; done
  - write: {path: add.sh, content: "add() { echo $(($1 + $2)); }\n"}
  - shell: sh run.sh
  - say: Done.
