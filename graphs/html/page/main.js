// The frame around the views: the heading, tabs, keys and theme.

const PREFERS_DARK = matchMedia('(prefers-color-scheme: dark)');
const THEME_KEY = 'oddrank-theme';

// A browser may deny a file its storage.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  redraw();
}

function systemTheme() {
  return PREFERS_DARK.matches ? 'dark' : 'light';
}

function restoreTheme() {
  setTheme(withStorage(storage => storage.getItem(THEME_KEY)) ?? systemTheme());
}

// A return to the system's theme follows the system again.
function switchTheme() {
  const theme = isDark() ? 'light' : 'dark';
  withStorage(storage => theme === systemTheme() ? storage.removeItem(THEME_KEY)
                                                 : storage.setItem(THEME_KEY, theme));
  setTheme(theme);
}

function describeRun(run) {
  const start = new Date(run.start_ms).toISOString().slice(0, 16).replace('T', ' ');
  return `${plural(run.report.ranks, 'rank')}, ${start} UTC`;
}

// The name that the user gave, without the job's own folder within it.
function shortFolder(folder) {
  return folder.split('/').filter(part => part && !/^job-/.test(part)).pop() ?? folder;
}

function drawTop() {
  const job = (run, role, folder = '') => html(
      'span.job', {title: `${run.command} (${folder || `job ${run.job}`}; ${run.mpi_library})`},
      role && [html('b', role), shortFolder(folder), ' '], html('span.faint', describeRun(run)),
      ' \u00a0', html('code', run.command));
  fill(byId('top'), html('strong', 'oddrank'),
       DIFF ? [job(GOOD_RUN, 'Good: ', DIFF.good.folder), job(MAIN_RUN, 'Bad: ', DIFF.bad.folder)]
            : job(MAIN_RUN, null),
       button('theme', isDark() ? 'Light' : 'Dark', switchTheme, {title: 'Change the theme'}));
}

function stepView(step) {
  const at = VIEWS.findIndex(view => view.id === state.view);
  choose({view: VIEWS[(at + step + VIEWS.length) % VIEWS.length].id});
  focusTab();
}

function drawTabs() {
  const tab = view => button(`tab:${view.id}`, view.title, () => choose({view: view.id}), {
    role: 'tab',
    'aria-selected': String(view.id === state.view),
    tabindex: view.id === state.view ? 0 : -1,
    onkeydown: event =>
        handleKey(event, {ArrowLeft: () => stepView(-1), ArrowRight: () => stepView(1)}),
  });
  fill(byId('tabs'), VIEWS.map(tab));
}

function elementsWithKey(key) {
  return [...document.querySelectorAll('[data-key]')].filter(
      each => each.getAttribute('data-key') === key);
}

function focusKey(key, place) {
  const all = elementsWithKey(key), target = all[place] ?? all[0];
  if (target instanceof HTMLElement || target instanceof SVGElement)
    target.focus({preventScroll: true});
  return Boolean(target);
}

function focusTab() {
  focusKey(`tab:${state.view}`, 0);
}

function redraw() {
  const focused = document.activeElement, key = focused?.getAttribute('data-key');
  const place = key ? elementsWithKey(key).indexOf(focused) : -1;
  const view = VIEWS.find(each => each.id === state.view);
  drawTop();
  drawTabs();
  drawFilters();
  fill(byId('view'), view.draw()).setAttribute('aria-label', view.title);
  // Where a control has gone, the keyboard goes on from the start of the view.
  if (focused && !focused.isConnected && !(key && focusKey(key, place)))
    focusTab();
}

function handlePageKey(event) {
  if (event.target.matches('input, select'))
    return handleKey(event, {Escape: focusTab});
  handleKey(event, {
    '[': () => stepView(-1),
    ']': () => stepView(1),
    r: () => enterField('ranks'),
    '/': () => enterField('function'),
    m: () => focusKey('Metric', 0),
    t: switchTheme,
    Escape: clearFilters,
  });
}

function followAddress() {
  const before = addressOfState();
  readAddress();
  if (addressOfState() !== before)
    redraw();
}

function start() {
  const keys = [
    ['[ ]', 'views'], ['r', 'ranks'], ['/', 'function'], ['m', 'metric'], ['Esc', 'clear filters'],
    ['t', 'theme']
  ];
  fill(byId('keys'), `Written by oddrank ${DATA.version}.`,
       keys.map(([key, action]) => [html('kbd', key), ` ${action}`]));
  document.title = printable(`${HEADLINE.word.toUpperCase()}: ${HEADLINE.text} \u2013 oddrank`);
  buildFilters();
  readAddress();
  PREFERS_DARK.addEventListener('change', restoreTheme);
  restoreTheme();
  let width = innerWidth;
  addEventListener('resize', () => {
    if (innerWidth !== width)
      redraw();
    width = innerWidth;
  });
  addEventListener('hashchange', followAddress);
  addEventListener('keydown', handlePageKey);
}

start();
