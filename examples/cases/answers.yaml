# yaml-language-server: $schema=../../schemas/case.schema.json
- id: ANSWER-001
  description: Answers a question in Chinese in Chinese
  tags: [answers, smoke]
  input:
    prompt: src/date.ts 导出了什么？请用中文回答。
    fixtures: [src]
  mock:
    - read: src/date.ts
    - say: 它导出了 formatDate 函数，把日期格式化为 YYYY-MM-DD。
  assertions:
    - {type: response_matches, name: is in Chinese, pattern: '\p{Han}{2}'}
    - {type: response_contains, text: formatDate}

- id: ANSWER-002
  description: Answers a plain question with no tool, and cheaply
  tags: [answers]
  input:
    prompt: What is 17 times 3? Use no tool, and answer with only a JSON object whose key is "product".
  mock:
    usage: {input_tokens: 900, output_tokens: 8}
    turns:
      - say: '{"product": 51}'
  assertions:
    - type: json_schema
      schema: {type: object, required: [product], properties: {product: {const: 51}}}
    - {type: tool_called, tool: Bash, not: true}
    - {type: tokens, max_output: {mock: 10, live: 2000}}
    - {type: turns, max: 1}

- id: ANSWER-003
  description: Explains a pitfall, in any words
  tags: [answers]
  input:
    prompt: Why can formatDate in src/date.ts give tomorrow's date to someone in California?
    mode: live
    fixtures: [src]
  assertions:
    - type: judge
      rubric: It explains that the function uses UTC, which is ahead of the local time there.
