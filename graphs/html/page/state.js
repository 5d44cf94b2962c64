// What the reader has chosen. It lives in the address, so Back undoes a choice and a link keeps it.

const USUAL_STATE = {
  view: 'overview',
  ranks: '',
  function: '',
  metric: usualMetric(),
  run: DIFF ? 'difference' : 'bad',
  colour: '',
  bar: '',     // the callNodeKey() to which the flame graph is zoomed
  span: '',    // of the timeline
  camera: '',  // of the view's diagram
};
const state = {...USUAL_STATE};

// Each is {id, title, draw}, and draw() returns its cards. A view with nothing to show is not
// added.
const VIEWS = [];
// The tabs that come first, in this order. Any others follow in the order of their analyses.
const FIRST_TABS =
    'overview values stacks waits timeline graph table flame mpi messages threads'.split(' ');

function addView(id, title, isWanted, draw) {
  if (isWanted)
    VIEWS.push({id, title, draw});
  const place = view => [...FIRST_TABS, view.id].indexOf(view.id);
  VIEWS.sort((a, b) => place(a) - place(b));
}

// For a view of one run at a time. It needs `partOf(run)`, which only one of two runs may have.
// `draw` gets the run.
function addMeasuredView(id, title, partOf, draw) {
  addView(id, title, DATA.runs.some(partOf),
          () => [oneRunBanner(), partOf(shownRun()) ? draw(shownRun()) : notMeasured()]);
}

function oneRunBanner() {
  const other = shownRun() === GOOD_RUN ? 'bad' : 'good';
  return DIFF &&
      html('p.banner', `This is the ${shownRunName()} run`,
           showsDifference() && ', as this view cannot show a difference', '. ',
           button('other-run', `Show the ${other} run`, () => choose({run: other}),
                  {class: 'link'}));
}

function addressOfState() {
  const changed = Object.entries(state).filter(([key, value]) => value !== USUAL_STATE[key]);
  return new URLSearchParams(changed).toString();
}

// The ranks of `text` that the page has, as a tidy set; '' if there are none.
function knownRanks(text) {
  return commonRanks(formatRanges(tidyRanges(parseRanks(text) ?? [])), ALL_RANKS);
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const oneOf = (key, values) =>
      values.includes(given.get(key)) ? given.get(key) : USUAL_STATE[key];
  Object.assign(state, {
    view: oneOf('view', VIEWS.map(view => view.id)),
    ranks: knownRanks(given.get('ranks') ?? ''),
    function: findFunction(given.get('function'))?.name ?? '',
    metric: oneOf('metric', METRIC_NAMES),
    run: oneOf('run', DIFF ? ['good', 'bad'] : []),
  });
  for (const key of ['colour', 'bar', 'span', 'camera'])
    state[key] = given.get(key) ?? '';
}

// The numbers that the state has at `key`, if there are `count` of them.
function numbersOfState(key, count) {
  const numbers = state[key].split('_').map(Number);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
}

// Makes a step that Back undoes, and draws nothing.
function remember(changes) {
  Object.assign(state, changes);
  location.hash = addressOfState() || 'all';
}

// For when the diagram will be laid out anew.
function forgetCamera() {
  if (state.camera)
    remember({camera: ''});
}

// The filters that were typed, and that wait for the end of the click that left their field.
const typedFilters = new Map();

function choose(changes) {
  const changesView = changes.view && changes.view !== state.view;
  remember({camera: '', ...Object.fromEntries(typedFilters), ...changes});
  typedFilters.clear();
  redraw();
  if (changesView)
    scrollTo(0, 0);
}

// What the reader has chosen within single views, which the address does not keep. Each view adds
// its own keys.
const viewOptions = {};

function setOption(key, value) {
  viewOptions[key] = value;
  forgetCamera();
  redraw();
}

// Buttons for an option, as for toggles().
function optionToggles(title, key, choices) {
  return toggles(title, choices, viewOptions[key], value => setOption(key, value));
}

// Choosing the same again lets go. What a view tells about the choice comes into sight.
function chooseRanks(text) {
  const ranks = knownRanks(text);
  choose({ranks: ranks === state.ranks ? '' : ranks});
  if (state.ranks)
    byId('about-rank')?.scrollIntoView({block: 'nearest'});
}

function chooseFunction(name) {
  choose({function: name === state.function ? '' : name});
  byId('about-function')?.scrollIntoView({block: 'nearest'});
}

// The run for views that show only one.
function shownRun() {
  return state.run === 'good' ? GOOD_RUN : MAIN_RUN;
}

// Those that the figures of a metric come from.
function shownRuns() {
  return showsDifference() ? DATA.runs : [shownRun()];
}

function shownRunName() {
  return shownRun() === GOOD_RUN ? 'good' : 'bad';
}

// Ends the title of a card that is about one run.
function inShownRun() {
  return DIFF ? `, in the ${shownRunName()} run` : '';
}

function showsDifference() {
  return state.run === 'difference';
}

// For each rank, and one more: how many chosen ranks lie below it.
const countChosenBelow = rememberLast(ranks => {
  const isIn = addColumns([[columnOfRanks(ranks), 1]], RANK_END);
  const below = new Int32Array(RANK_END + 1);
  isIn.forEach((one, rank) => below[rank + 1] = below[rank] + one);
  return below;
});

function isChosenRank(rank) {
  const below = state.ranks && countChosenBelow(state.ranks);
  return !below || below[rank + 1] > below[rank];
}

// Those of a set that the choice lets through.
function chosenOf(ranks) {
  return state.ranks ? commonRanks(String(ranks), state.ranks) : String(ranks);
}

const markPathsThrough = rememberLast(name => {
  const routine = findFunction(name), marks = new Uint8Array(DATA.parents.length);
  for (let path = 1; path < marks.length; path++)
    marks[path] = Number(marks[callerOf(path)] || frameOf(path).routine === routine);
  return marks;
});

function isChosenPath(path) {
  return !state.function || markPathsThrough(state.function)[path] === 1;
}

// For the report's entries, which may have `ranks` or a `rank`, and a `stack`.
function isChosenEntry(entry) {
  const ranks = entry.ranks ?? entry.rank;
  return (ranks === undefined || chosenOf(ranks) !== '') &&
      (entry.stack === undefined || isChosenPath(entry.stack));
}

function nothingChosen() {
  return remark('Nothing here matches the chosen ranks, function and metric.');
}

function ranksLink(ranks) {
  return button(`ranks:${ranks}`.slice(0, 80), describeRanks(ranks),
                () => chooseRanks(String(ranks)), {class: 'link', title: 'Choose these ranks'});
}

function functionLink(routine, text = routine.short) {
  return button(`function:${routine.id}`, text, () => chooseFunction(routine.name), {
    class: `link name ${routine.kind}`,
    title: routine.name,
    'aria-pressed': String(routine.name === state.function),
  });
}

function notMeasured() {
  return card('Nothing to show', null, remark('Only the other run has this.'));
}
