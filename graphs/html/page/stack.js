// A stack, with the source of one of its frames.

const SHORT_STACK = 12;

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
  const open = frame => {
    [...list.children].forEach((row, i) => row.classList.toggle('open', i === frame));
    fill(pane, sourceAround(frames[frame] ?? frames.find(each => each.source), reach));
  };
  const row = (frame, i) => {
    const attributes = {class: 'link where', title: 'Show this source'};
    return html('div', functionLink(frame.routine),
                hasSource(frame) ? button('line', frame.where, () => open(i), attributes)
                                 : html('span.where', frame.where));
  };
  const show = count => {
    const rest = frames.length - count;
    const showAll = () => {
      show(frames.length);
      list.children[count].querySelector('button').focus();
    };
    const more = rest > 0 && button('frames', plural(rest, 'more frame'), showAll, {class: 'link'});
    fill(list, frames.slice(0, count).map(row), more && html('div', more));
    const own = frames.findIndex(frame => hasSource(frame) && !frame.isInstalled);
    open(own < 0 ? frames.findIndex(hasSource) : own);
  };
  show(SHORT_STACK);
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
