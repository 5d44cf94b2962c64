// The page's data, which graphs/html/data.c wrote. A path is a number, and 0 is the empty one.

const DATA = JSON.parse(byId('data').textContent);
const DIFF = DATA.diff;
// The only run, or the bad one of a comparison.
const MAIN_RUN = DATA.runs[0];
const GOOD_RUN = DATA.runs[1];
const SUSPECTS = (DIFF ?? MAIN_RUN.report).suspects;

// The `label` is for where no file stands beside it: "<module> at heat.py", and else the `short`.
const FUNCTIONS = DATA.functions.map(
    ([name, short, kind], id) =>
        ({id, name, short, kind, label: name.startsWith(`${short} at `) ? name : short}));
const FRAMES = DATA.frames.map(
    ([id, where, line, source, isInstalled]) =>
        ({routine: FUNCTIONS[id], where, line, source: DATA.sources[source], isInstalled}));

// Every rank that the page speaks of, with or without a record.
const ALL_RANKS = joinRanks(DATA.runs.flatMap(
    run => [run.shown, run.report.missing_ranks ?? '', run.report.damaged_ranks ?? '']));
const RANK_END = parseRanks(ALL_RANKS).pop()[1] + 1;

const STACKS_METRIC = 'current stacks';

function frameOf(path) {
  return FRAMES[DATA.path_frames[path]];
}

function callerOf(path) {
  return DATA.parents[path];
}

// As site_caller() in graphs/model/sites.h.
function siteCallerOf(path) {
  let outer = callerOf(path);
  while (frameOf(outer)?.isInstalled)
    outer = callerOf(outer);
  return outer || callerOf(path);
}

// From the innermost outwards.
function framesOf(path) {
  const frames = [];
  for (; path; path = callerOf(path))
    frames.push(frameOf(path));
  return frames;
}

// By its whole name, or else by its short one.
function findFunction(name) {
  return FUNCTIONS.find(routine => routine.name === name) ??
      FUNCTIONS.find(routine => routine.short === name);
}

function findMetric(run, name) {
  return run.metrics.find(metric => metric.name === name);
}

function hasFailed(run) {
  return !['finished', 'running'].includes(run.report.outcome);
}

// Lets the graphs count the ranks on each stack, as they count calls.
function addStacksMetric(run) {
  const groups = run.report.groups.filter(group => group.stack);
  if (!groups.length)
    return;
  run.metrics.push({
    name: STACKS_METRIC,
    unit: 'count',
    paths: groups.map(group => group.stack),
    totals: groups.map(group => countRanks(group.ranks)),
    columns: groups.map(group => columnOfRanks(group.ranks)),
    pool: '',
  });
}

if (!DIFF)
  addStacksMetric(MAIN_RUN);

const METRIC_NAMES = [...new Set(DATA.runs.flatMap(run => run.metrics.map(metric => metric.name)))];

function unitOf(name) {
  return DATA.runs.map(run => findMetric(run, name)).find(Boolean)?.unit ?? 'count';
}

function metricLabel(name) {
  return {time: 'Time in MPI', calls: 'MPI calls', bytes: 'MPI bytes'}[name] ?? titled(name);
}

function usualMetric() {
  const hasSamples = MAIN_RUN.report.samples?.total >= 30;
  const isRecounted = DIFF && (DIFF.paths.length > 0 || Math.abs(DIFF.length - 1) > 0.1);
  const wishes = [
    isRecounted && 'calls', hasFailed(MAIN_RUN) && (DIFF ? 'calls' : STACKS_METRIC),
    hasSamples && 'samples', 'instructions', 'calls'
  ];
  return wishes.find(name => METRIC_NAMES.includes(name)) ?? METRIC_NAMES[0] ?? '';
}

// Keeps the last result of `compute`, until an argument changes.
function rememberLast(compute) {
  let known = null, result;
  return (...given) => {
    if (!known || given.some((argument, i) => argument !== known[i]))
      [result, known] = [compute(...given), given];
    return result;
  };
}

// The values of `items` in lists, by `keyOf(item)`.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key))
      groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Says so if render_json_limit() cut the list at `key`.
function leftOut(object, key, thing) {
  const count = object.left_out?.[key];
  return count && remark(`${plural(count, `more ${thing}`)} did not fit on this page.`) || null;
}
