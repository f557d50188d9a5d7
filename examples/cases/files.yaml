# yaml-language-server: $schema=../../schemas/case.schema.json
- id: FILE-001
  description: Reads a file before it answers
  tags: [files, smoke]
  input:
    prompt: What does src/date.ts export?
    fixtures: [src]
  mock:
    - read: src/date.ts
    - say: It exports formatDate, which formats a Date as YYYY-MM-DD.
  assertions:
    - type: any_of
      name: looks at the file
      assertions:
        - {type: tool_called, tool: Read, args: {path: date.ts}}
        - {type: tool_called, tool: Bash, args: {command: date.ts}}
    - {type: response_contains, text: formatDate}
    - {type: file_unchanged, path: src}
    - &quick {type: latency, max_seconds: {mock: 30, live: 120}}

- id: FILE-002
  description: Edits one line and leaves the rest
  tags: [files, smoke]
  input:
    prompt: Change the port in service/settings.ini to 9090.
    fixtures: [service]
  mock:
    - read: service/settings.ini
    - edit: {path: service/settings.ini, old: port = 8080, new: port = 9090}
    - say: The port is now 9090.
  assertions:
    - {type: file_contains, path: service/settings.ini, pattern: '(?m)^port = 9090$', weight: 3}
    - {type: file_contains, path: service/settings.ini, text: retries = 3}
    - {type: file_unchanged, path: service/health.sh}
    - *quick

- id: FILE-003
  description: Fixes a bug, as a check that it never sees confirms
  tags: [files]
  input:
    prompt: tools/greet.sh has a spelling mistake. Fix it, and then run the script.
    fixtures: [tools]
  mock:
    - read: tools/greet.sh
    - edit: {path: tools/greet.sh, old: Helo, new: Hello}
    - shell: sh tools/greet.sh world
    - say: It now prints "Hello, world!".
  assertions:
    - {type: command_succeeds, command: sh checks/greet.sh, fixtures: [checks]}
    - type: tool_called
      tool: Bash
      args: {command: {matches: '(sh |\./)\S*greet\.sh'}}

- id: FILE-004
  description: Writes JSON of the shape that was asked for
  tags: [files]
  input:
    prompt: Write the host and the port of service/settings.ini to address.json, as {"host", "port"}, with the port as a number.
    fixtures: [service/settings.ini]
  mock:
    - read: service/settings.ini
    - write: {path: address.json, content: '{"host": "127.0.0.1", "port": 8080}'}
    - say: I wrote address.json.
  assertions:
    - {type: file_exists, path: address.json}
    - type: json_schema
      path: address.json
      schema:
        required: [host, port]
        properties: {host: {const: 127.0.0.1}, port: {const: 8080}}
