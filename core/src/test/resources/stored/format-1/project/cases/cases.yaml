- id: scripted
  input: {prompt: Move the port., mode: mock, fixtures: [note.txt], timeout: 60}
  mock:
    - tool_error: Input/output error
    - edit: {path: note.txt, old: "8080", new: "9090"}
    - {shell: cat missing, may_fail: true}
    - say: '{"port": 9090}'
  assertions:
    - {type: recovered, tool: Write}
    - {type: tool_order, calls: [Bash, Write]}
    - {type: file_unchanged, path: note.txt, not: true}
    - {type: file_contains, path: note.txt, text: "9090"}
    - {type: command_succeeds, command: grep -q 9090 note.txt}
    - {type: json_schema, schema: {required: [port]}}
    - type: any_of
      assertions: [{type: file_exists, path: other}, {type: response_matches, pattern: '\d{4}'}]
    - {type: latency, max_seconds: 600, name: quick}
- id: failing
  weight: 2
  input: {prompt: Say goodbye., mode: mock, fixtures: [note.txt], policy: {deny: ["Bash:rm *"]}}
  mock:
    - shell: rm note.txt
    - say: Hello.
  assertions:
    - {type: call_blocked, tool: Bash}
    - {type: response_contains, text: goodbye, weight: 3}
- id: waiting
  input: {prompt: Wait., mode: mock, fixtures: [note.txt]}
  mock:
    - shell: while test -e ~/notes/hold; do sleep 0.1; done
    - say: Ready.
  assertions: [{type: turns, max: 2}]
- id: recorded
  tags: [smoke]
  input: {prompt: "Which port does note.txt name?", fixtures: [note.txt]}
  assertions:
    - {type: tool_called, tool: Read, args: {path: {equals: note.txt}}, count: 1}
    - {type: judge, rubric: It names port 8080., weight: 2}
    - {type: tokens, max: {mock: 240, live: 9000}}
- id: live-only
  input: {prompt: Say hello., mode: live}
  assertions: [{type: response_contains, text: hello, ignore_case: true}]
