// The page: the grid of trials, its filters and its keys.

const { comparison, notes, trials } = JSON.parse(byId('data').textContent);
const { runs } = comparison;

function drawFigures() {
  document.title = runs.length === 1 ? runs[0].label : `${runs.length} agents compared`;
  byId('title').textContent = document.title;
  fill('scores', runs.map(scoreRow));
  fill('verdicts', comparison.pairs.map(verdictRow));
  fill('notes', notes.map((note) => element('li', { class: note.includes('Warning: ') ? 'caution' : '' }, note)));
  fill('languages', languageBars(runs));
  fill('costs', costChart(runs));
  fill('owners', ownerBars(runs, trials));
  fill('legend', Object.entries(OUTCOMES)
    .filter(([status]) => status !== 'partial_pass' && (status !== 'skipped' || trials.some((trial) => trial.status === status)))
    .map(([, { sign, tone, words }]) => element('span', {}, element('span', { class: `mark ${tone}` }, sign), ` ${words}`)));
}

/** Gives each row with its trials. */
function drawGrid() {
  const cell = (trial) => {
    const { sign, tone, words } = OUTCOMES[trial.status];
    const label = `${trial.task}, ${runs[trial.run].label}, repeat ${trial.repeat}: ${words}`;
    return element('button', { class: `cell ${tone}`, tabindex: -1, 'data-trial': trial.number, 'aria-label': label }, sign);
  };
  trials.forEach((trial, number) => Object.assign(trial, { number }));
  const rows = [...Map.groupBy(trials, (trial) => trial.task)].map(([task, ofTask]) => ({
    task,
    ofTask,
    node: element('tr', {},
      element('th', { scope: 'row' }, task),
      runs.map((_, index) => element('td', {}, ofTask.filter((trial) => trial.run === index).map(cell)))),
  }));
  fill('grid',
    element('thead', {}, element('tr', {},
      element('th', { scope: 'col' }, 'Task'),
      runs.map((run, index) => element('th', { scope: 'col' }, nameOfRun(run, index))))),
    element('tbody', {}, rows.map((row) => row.node)));
  fill('language', [...new Set(trials.map((trial) => trial.language))].sort().map((name) => element('option', {}, name)));
  return rows;
}

/** The grid is one stop for the Tab key. */
function makeTabStop(cell) {
  byId('grid').querySelector('.cell[tabindex="0"]')?.setAttribute('tabindex', -1);
  cell?.setAttribute('tabindex', 0);
}

function filter(rows) {
  const words = byId('search').value.trim().toLowerCase();
  const [language, status] = [byId('language').value, byId('status').value];
  const toneOf = (trial) => OUTCOMES[trial.status].tone;
  const has = (trial) => (status === 'passed' ? toneOf(trial) === 'good' : trial.failure?.owner === status);
  for (const { task, ofTask, node } of rows) {
    node.hidden = !task.toLowerCase().includes(words)
      || (language !== '' && ofTask[0].language !== language)
      || (status !== '' && !ofTask.some(has))
      || (byId('mixed').checked && !['good', 'bad'].every((tone) => ofTask.some((trial) => toneOf(trial) === tone)));
  }
  const shown = rows.filter((row) => !row.node.hidden);
  byId('shown').textContent = `${shown.length} of ${rows.length} tasks`;
  makeTabStop(shown[0]?.node.querySelector('.cell'));
}

function neighbour(cell, key) {
  const cellsOf = (row) => [...row.querySelectorAll('.cell')];
  let row = cell.closest('tr');
  const cells = cellsOf(row);
  const place = cells.indexOf(cell);
  const sideways = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: cells.length - 1 }[key];
  const way = { ArrowUp: 'previousElementSibling', ArrowDown: 'nextElementSibling' }[key];
  if (!way) return cells[sideways];
  do row = row[way]; while (row?.hidden);
  return row && (cellsOf(row)[place] ?? cellsOf(row).at(-1));
}

let details;

function openTrial(number) {
  const trial = trials[number];
  if (!trial) return;
  details ??= byId('details').textContent.split('\n');
  showTrial(trial, runs[trial.run], JSON.parse(details[number]));
  history.replaceState(null, '', `#trial-${number}`);
}

function offerThemes() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === 'dark' : system.matches);
  const label = () => { byId('theme').textContent = isDark() ? 'Light theme' : 'Dark theme'; };
  byId('theme').addEventListener('click', () => {
    dataset.theme = isDark() ? 'light' : 'dark';
    label();
  });
  system.addEventListener('change', label);
  label();
}

drawFigures();
const rows = drawGrid();
filter(rows);
offerThemes();
byId('filters').addEventListener('input', () => filter(rows));
byId('grid').addEventListener('focusin', ({ target }) => makeTabStop(target));
byId('grid').addEventListener('click', ({ target }) => openTrial(target.dataset.trial));
byId('grid').addEventListener('keydown', (event) => {
  const next = neighbour(event.target, event.key);
  if (next) {
    event.preventDefault();
    next.focus();
  }
});
byId('trial').addEventListener('close', () => history.replaceState(null, '', '#trials-title'));
openTrial(location.hash.match(/^#trial-(\d+)$/)?.[1]);
