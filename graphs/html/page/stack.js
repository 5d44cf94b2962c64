// A stack, with the source of one of its frames.

const SHORT_STACK = 12;
// What the reader did to each stack, by its path, so that a redraw keeps it.
const stackMemories = new Map();

function hasSource(frame) {
  return frame.source?.lines[frame.line] !== undefined;
}

function whyNoSource(frame) {
  if (!DATA.with_source)
    return 'Source was left out of this page.';
  if (!frame?.source)
    return 'No source: these frames have no line numbers. Compile with -g.';
  return `No source: ${frame.where} ${frame.source.doubt ?? 'is not on this page'}.`;
}

// Each line is {line, text}, and perhaps `isHere` and `amount`.
function sourceListing(caption, lines) {
  const hasAmounts = lines.some(line => line.amount);
  const row = ({line, text, isHere, amount}) =>
      html(isHere ? 'tr.here' : 'tr', hasAmounts && html('td.number', amount),
           html('td.number', line), html('td', text));
  return html('div.source', html('p', caption),
              html('div.scroller', html('table', html('tbody', lines.map(row)))));
}

function sourceAround(frame, reach = 7) {
  if (!frame || !hasSource(frame))
    return html('div.source', html('p', whyNoSource(frame)));
  const lines = [];
  for (let line = frame.line - reach; line <= frame.line + reach; line++) {
    if (line in frame.source.lines)
      lines.push({line, text: frame.source.lines[line], isHere: line === frame.line});
  }
  const doubt = frame.source.doubt && html('span.alarm', ` The file ${frame.source.doubt}.`);
  return sourceListing([frame.where, doubt], lines);
}

// Returns the list of frames and the source, for the caller to arrange.
function stackAndSource(path, reach = 7) {
  const frames = framesOf(path), list = html('div.frames'), pane = html('div');
  if (!stackMemories.has(path))
    stackMemories.set(path, {count: SHORT_STACK, frame: null});
  const memory = stackMemories.get(path);
  const open = frame => {
    [...list.children].forEach((row, i) => row.classList.toggle('open', i === frame));
    fill(pane, sourceAround(frames[frame] ?? frames.find(each => each.source), reach));
  };
  const row = (frame, i) => {
    const attributes = {class: 'link where', title: 'Show this source'};
    return html('div', functionLink(frame.routine),
                hasSource(frame)
                    ? button('line', frame.where, () => open(memory.frame = i), attributes)
                    : html('span.where', frame.where));
  };
  const show = count => {
    const rest = frames.length - count;
    const showAll = () => {
      show(memory.count = frames.length);
      list.children[count].querySelector('button').focus();
    };
    const more = rest > 0 && button('frames', plural(rest, 'more frame'), showAll, {class: 'link'});
    fill(list, frames.slice(0, count).map(row), more && html('div', more));
    const own = frames.findIndex(frame => hasSource(frame) && !frame.isInstalled);
    open(memory.frame ?? (own < 0 ? frames.findIndex(hasSource) : own));
  };
  show(memory.count);
  return [list, pane];
}

function drawStack(path) {
  return path ? html('div.split', stackAndSource(path)) : null;
}

// The path's last function; for a call or a mark, with its caller's line.
function siteLabel(path) {
  const frame = frameOf(path);
  if (!frame)
    return path !== undefined && html('span.faint', 'unknown');
  const caller = ['mpi', 'mark'].includes(frame.routine.kind) && frameOf(siteCallerOf(path));
  return [
    functionLink(frame.routine),
    caller && [html('span.faint', ' in '), functionLink(caller.routine)],
    ' ',
    html('span.where', {title: framesOf(path).map(each => each.routine.short).join(' \u2190 ')},
         (caller || frame).where),
  ];
}

function describePlace(place) {
  return place.state + (place.last_call_only ? ', after this call' : '');
}

function siteColumn(title, pathOf) {
  return textColumn(title, row => siteLabel(pathOf(row)),
                    row => frameOf(pathOf(row))?.routine.short);
}

// For each of some paths that read alike, as all do behind one wrapper: the callers at which it
// parts from the others, from the inside.
function tellingCallers(paths) {
  const reading = path => `${frameOf(path)?.routine.short} ${frameOf(path)?.where}`;
  const telling = new Map(paths.map(path => [path, []]));
  // A trail has come up from its `path` to the caller `at`.
  const part = trails => {
    const callers = trails.map(({path, at}) => ({path, at: callerOf(at)}));
    const groups = [...groupBy(callers, trail => reading(trail.at)).values()];
    for (const group of groups.filter(([{at}]) => at)) {
      if (groups.length > 1)
        group.forEach(({path, at}) => telling.get(path).push(frameOf(at)));
      if (group.length > 1)
        part(group);
    }
  };
  const trails = [...telling.keys()].map(path => ({path, at: siteCallerOf(path)}));
  groupBy(trails, ({path, at}) => `${reading(path)} ${reading(at)}`).forEach(part);
  return telling;
}

// For rows that each stand for a whole call path, their `stack`.
function callPathColumn(title, rows) {
  const callers = tellingCallers(rows.map(row => row.stack));
  const from =
      (frame, i) => [html('span.faint', i ? ' \u2190 ' : ', from '), functionLink(frame.routine),
                     (frame.line > 0 || frame.routine.kind === 'unnamed') &&
                         [' ', html('span.where', frame.where)]];
  return {
    ...siteColumn(title, row => row.stack),
    show: row => [siteLabel(row.stack), callers.get(row.stack).slice(-2).map(from)]
  };
}
