// One trial, in a dialog.

const section = (title, present, ...content) => present && [element('h3', {}, title), content];

// It can scroll, so the keyboard must be able to reach it.
const block = (...content) => element('pre', { tabindex: 0 }, content);

function testList(tests) {
  const failedFirst = tests.toSorted((a, b) => (a.status === 'passed') - (b.status === 'passed'));
  return element('ul', { class: 'tests' }, failedFirst.map((test) =>
    element('li', {},
      tag(test.status === 'passed' ? 'good' : 'bad', test.status),
      test.name,
      test.hidden && element('small', {}, ' hidden'))));
}

function diffBlock(diff) {
  const toneOf = (line) => (/^(\+\+\+|---|@@)/.test(line) ? 'plain' : { '+': 'good', '-': 'bad' }[line[0]]);
  return block(diff.split('\n').map((line) => element('span', { class: toneOf(line) ?? '' }, `${line}\n`)));
}

function timeline(calls) {
  const start = Date.parse(calls[0]?.ts);
  return calls.map((call) => {
    const seconds = (Date.parse(call.ts) - start) / 1000;
    const tone = call.blocked ? 'bad' : call.failed ? 'caution' : 'plain';
    return element('details', { class: `call ${tone}`, id: `step-${call.step}` },
      element('summary', {},
        element('small', {}, `${call.step}. ${Number.isNaN(seconds) ? '' : `+${seconds.toFixed(1)} s `}`),
        tag(tone, call.role ? `${call.role}: ${call.tool}` : call.tool),
        call.blocked && tag('bad', 'blocked'),
        call.failed && !call.blocked && tag('caution', 'error'),
        element('code', {}, call.input.split('\n')[0].slice(0, 160)),
        call.blocked && element('div', {}, call.reason)),
      block(call.input),
      call.output === null ? element('p', { class: 'quiet' }, 'No result went back to the model.') : block(call.output));
  });
}

// Opens a call of the timeline, and moves there.
function stepButton(step) {
  const button = element('button', { type: 'button' }, `Show step ${step}`);
  button.addEventListener('click', () => {
    const call = byId(`step-${step}`);
    call.open = true;
    call.querySelector('summary').focus();
  });
  return button;
}

// Each is a step, which may be absent from the timeline, and what there is to say about it.
function pointers(id, calls, points, otherwise) {
  if (points.length === 0) return element('p', { id, class: 'quiet' }, otherwise);
  return element('ul', { id, class: 'pointers' }, points.map(({ step, text }) =>
    element('li', {}, element('span', {}, text), calls.some((call) => call.step === step) && stepButton(step))));
}

const blockedCalls = (calls) => calls.filter((call) => call.blocked).map((call) => ({
  step: call.step,
  text: `Step ${call.step}: ${call.tool} ${call.input.split('\n')[0].slice(0, 160)}\n${call.reason}`,
}));

function findingList(findings) {
  const toneOf = (layer) => ({ code: 'caution', unknown: 'plain' }[layer] ?? 'bad');
  return findings.map((finding) =>
    element('details', { class: `finding ${toneOf(finding.layer)}` },
      element('summary', {},
        tag(toneOf(finding.layer), finding.layer),
        finding.cause,
        element('small', {}, ` ${finding.count} × (${finding.file}:${finding.line})`)),
      block(`${finding.tool}: ${finding.input}\n${finding.excerpt}`),
      element('p', {}, finding.fix)));
}

function showTrial(trial, run, detail) {
  const outcome = OUTCOMES[trial.status];
  const dialog = byId('trial');
  const close = element('button', { type: 'button' }, 'Close');
  close.addEventListener('click', () => dialog.close());
  dialog.replaceChildren();
  fill('trial',
    element('header', {},
      element('h2', { id: 'trial-title' },
        trial.task, ' ', element('small', {}, run.label, run.repeats > 1 && `, repeat ${trial.repeat}`)),
      close),
    element('div', {},
      tag(outcome.tone, outcome.words),
      trial.failure && tag('plain', `owner: ${trial.failure.owner}`),
      detail.error),
    element('dl', {}, detail.facts.map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value)))),
    detail.withheld.map((reason) => element('p', { class: 'quiet' }, reason)),
    section('Where it first went wrong', detail.turnings.length > 0 || (trial.failure && detail.calls.length > 0),
      pointers('turnings', detail.calls, detail.turnings, 'No call failed, and no passing trial with tool calls is here to compare with.')),
    section('What was blocked', detail.calls.length > 0,
      pointers('blocked', detail.calls, blockedCalls(detail.calls), 'Nothing.')),
    section('Why its calls failed', detail.findings.length > 0, findingList(detail.findings)),
    section('Tests', detail.tests.length > 0, testList(detail.tests)),
    section('Diff', detail.diff !== '', diffBlock(detail.diff.trimEnd())),
    section('What it did', detail.calls.length > 0,
      timeline(detail.calls),
      detail.calls_left_out > 0 && element('p', { class: 'quiet' }, `${detail.calls_left_out} more are in trace.jsonl.`)),
    section('Logs', detail.logs.length > 0,
      detail.logs.map((log) => element('details', {}, element('summary', {}, log.name), block(log.text)))));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}
