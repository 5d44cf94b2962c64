// The course of a run: the heat map, the curves and the findings on one axis, and a choice of span.

viewOptions.heat = TIMELINE_MEASURES[0];
// The row that the keyboard is in.
viewOptions.heatRow = 0;

const TIME_UNITS = [
  {name: 'ms', each: 'a second', ns: 1e6},
  {name: 's', each: 'a second', ns: 1e9},
  {name: 'min', each: 'a minute', ns: 6e10},
  {name: 'h', each: 'an hour', ns: 3.6e12},
];

// The place of the stretch that holds `value`, or of the nearest.
function placeAmong(edges, value) {
  const after = edges.findIndex(edge => edge > value);
  return after < 0 ? edges.length - 2 : Math.max(0, after - 1);
}

// Its `first` and `last` windows, which are also its `anchor` and its `head`.
function spanOf(anchor, head) {
  return {anchor, head, first: Math.min(anchor, head), last: Math.max(anchor, head)};
}

// The state has its anchor and its head in nanoseconds, so that it serves both runs of a
// comparison. The keyboard moves the head.
function chosenSpan({edges_ns: edges}) {
  const span = numbersOfState('span', 2);
  return span ? spanOf(placeAmong(edges, span[0]), placeAmong(edges, span[1]))
              : spanOf(0, edges.length - 2);
}

function chooseSpan({edges_ns: edges}, anchor, head) {
  const start = at => edges[Math.max(0, Math.min(at, edges.length - 2))];
  choose({span: `${start(anchor)}_${start(head)}`});
}

function describeSpan({edges_ns: edges}, {first, last}) {
  return `from ${formatDuration(edges[first])} to ${formatDuration(edges[last + 1])}`;
}

// The last window may be too short for a rate of its own, and then shares its neighbour's.
function stepRates(timeline) {
  const {counts} = timeline.step, lengths = counts.map((_, at) => windowLength(timeline, at));
  const rates = counts.map((count, at) => count / lengths[at]), [before, last] = lengths.slice(-2);
  return last < before / 2 ? rates.fill(sum(counts.slice(-2)) / (before + last), -2) : rates;
}

// Each of `lines` has a `label`, a `colour` and `points` of nanoseconds and a value.
function drawCurves(timeline, width, title, formatY, lines) {
  const end = timeline.edges_ns[timeline.edges_ns.length - 1];
  const unit = TIME_UNITS.filter(each => end >= 4 * each.ns).pop() ?? TIME_UNITS[0];
  const formatX = value => `${formatCount(value)} ${unit.name}`;
  const scaled = line => ({...line, points: line.points.map(([ns, y]) => [ns / unit.ns, y])});
  const legend = lines.length > 1 && lines.map(line => legendItem(line.colour, line.label));
  const chart = {title: lines[0].label, width, height: 140, mostX: end / unit.ns, formatX, formatY};
  return [html('div.legend', html('b', title), legend), drawLineChart(chart, lines.map(scaled))];
}

function drawStepCurve(timeline, width) {
  const rates = stepRates(timeline), most = largest(rates), edges = timeline.edges_ns;
  const units = TIME_UNITS.slice(1), unit = units.find(each => most * each.ns >= 2) ?? units.pop();
  const points =
      rates.flatMap((rate, at) => [[edges[at], rate * unit.ns], [edges[at + 1], rate * unit.ns]]);
  return drawCurves(timeline, width, `Steps ${unit.each}`, formatBriefly,
                    [{label: 'Step rate', colour: themeColour('link'), points}]);
}

function drawMemoryCurves(timeline, width) {
  const line = (label, colour, values) => ({
    label,
    colour,
    points: values.map((value, at) => [timeline.edges_ns[at + 1], value])
                .filter(([, value]) => value > 0),
  });
  const chosen = timeline.rows.filter(row => state.ranks && chosenOf(row.ranks));
  const own = chosen.length === 1 && chosen[0];
  return drawCurves(timeline, width, 'Resident memory', formatBytes, [
    line('largest rank', themeColour('link'), readSeries(timeline.memory.most)),
    line('mean', themeColour('line'), readSeries(timeline.memory.mean)),
    own && countRanks(own.ranks) === 1 &&
        line(describeRanks(own.ranks), themeColour('more'), readSeries(own.resident_bytes)),
  ].filter(Boolean));
}

// `row` is -1 outside the heat map.
function describeMoment(timeline, at, row) {
  const memory = readSeries(timeline.memory.most)[at];
  const parts = [
    row >= 0 && describeHeat(timeline, viewOptions.heat, row, at),
    timeline.step && `${formatRate(1e9 * stepRates(timeline)[at])} steps a second`,
    row < 0 && memory > 0 && `${formatBytes(memory)} on the largest rank`,
  ];
  return `${titled(describeSpan(timeline, spanOf(at, at)))}: ${parts.filter(Boolean).join('; ')}`;
}

// `plot` has the `timeline`, its `width`, the `canvas`, `shade(span)` and `tell(at, row)`.
function timelinePointer({timeline, width, canvas, shade, tell}) {
  const lefts = timeline.edges_ns.map(timeScale(timeline, width)), tops = rowEdges(timeline);
  const under = event => {
    const box = canvas.getBoundingClientRect(), y = event.clientY - box.top;
    return {
      x: event.clientX,
      at: placeAmong(lefts, (event.clientX - box.left) * width / box.width),
      row: y >= 0 && y < box.height ? placeAmong(tops, y) : -1,
    };
  };
  let pressed = null;
  const release = ({x, at, row}) => {
    if (Math.abs(x - pressed.x) > 3 || row < 0)
      return chooseSpan(timeline, pressed.at, at);
    viewOptions.heatRow = row;
    chooseRanks(timeline.rows[row].ranks);
  };
  return {
    onpointerdown: event => {
      pressed = event.button === 0 ? under(event) : null;
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onpointermove: event => {
      const {at, row} = under(event);
      tell(at, row);
      if (pressed)
        shade(spanOf(pressed.at, at));
    },
    onpointerup: event => pressed && release(under(event)),
    onpointercancel: redraw,
    onpointerleave: () => tell(-1),
  };
}

function handleTimelineKey(timeline, event) {
  const span = chosenSpan(timeline), last = timeline.edges_ns.length - 2;
  const lastRow = timeline.rows.length - 1, row = Math.min(viewOptions.heatRow, lastRow);
  const moveTo = head => chooseSpan(timeline, event.shiftKey ? span.anchor : head, head);
  const moveRow = step => setOption('heatRow', Math.max(0, Math.min(row + step, lastRow)));
  handleKey(event, {
    ArrowLeft: () => moveTo(state.span ? span.head - 1 : last),
    ArrowRight: () => moveTo(state.span ? span.head + 1 : 0),
    Home: () => moveTo(0),
    End: () => moveTo(last),
    ArrowUp: () => moveRow(-1),
    ArrowDown: () => moveRow(1),
    Enter: () => chooseRanks(timeline.rows[row].ranks),
    Escape: state.span && (() => choose({span: ''})),
  });
}

function drawTimelinePlot(timeline) {
  const width = cardWidth(), x = timeScale(timeline, width), edges = timeline.edges_ns;
  const percent = pixels => `${100 * pixels / width}%`, tops = rowEdges(timeline);
  const canvas = drawHeatMap(timeline, viewOptions.heat, width);
  const band = html('div.span', {hidden: ''}), readout = html('p.readout', {'aria-live': 'polite'});
  const shade = ({first, last}) => {
    band.hidden = false;
    band.style.left = percent(x(edges[first]));
    band.style.width = percent(x(edges[last + 1]) - x(edges[first]));
  };
  const hint = 'Drag to choose a span, and click a row to choose its ranks. Or use the arrows, ' +
      'with Shift to widen the span, and Enter.';
  const tell = (at, row = -1) =>
      fill(readout, at < 0 ? html('span.faint', hint) : describeMoment(timeline, at, row));
  const row = Math.min(viewOptions.heatRow, timeline.rows.length - 1);
  const cursor = html('div.cursor',
                      {style: {top: `${tops[row]}px`, height: `${tops[row + 1] - tops[row]}px`}});
  const onset = (finding, i) => html('div.onset', {style: {left: percent(x(finding.since_ns))}},
                                     html('span.badge.alarm', i + 1));
  const attributes = {
    id: 'timeline',
    'data-key': 'timeline',
    tabindex: 0,
    role: 'application',
    'aria-label': `Ranks against time. ${hint}`,
    onkeydown: event => handleTimelineKey(timeline, event),
    onfocus: () => tell(chosenSpan(timeline).head, row),
    ...timelinePointer({timeline, width, canvas, shade, tell}),
  };
  tell(-1);
  if (state.span)
    shade(chosenSpan(timeline));
  return [
    html('div.timeline', attributes, html('div.grid', canvas, cursor),
         timeline.step && drawStepCurve(timeline, width), drawMemoryCurves(timeline, width), band,
         timeline.findings.map(onset)),
    readout,
  ];
}

function drawOnset(timeline, finding, number) {
  const edges = timeline.edges_ns, ranks = knownRanks(finding.ranks);
  const show = () => {
    if (finding.rule === 'memory-leak')
      viewOptions.heat = TIMELINE_MEASURES.find(each => each.key === 'resident_bytes');
    choose({
      span: `${finding.since_ns}_${edges[edges.length - 1]}`,
      ranks: ranks === ALL_RANKS ? '' : ranks
    });
  };
  return html('p', html('span.badge.alarm', number), ' ', finding.summary, ' ',
              button(`onset:${number}`, `Paths since ${formatDuration(finding.since_ns)}`, show,
                     {class: 'link', title: 'Choose this span and these ranks'}));
}

function drawTimelineView({report: {timeline}}) {
  const measure = viewOptions.heat, heat = heatOf(timeline, measure), {step} = timeline;
  const measures = TIMELINE_MEASURES.map(each => [each, each.label]);
  const hasBlocks = timeline.rows.some(row => countRanks(row.ranks) > 1);
  return [
    card(
        'Timeline', menu('Colour by', measures, measure, each => setOption('heat', each)),
        timeline.findings.map((finding, i) => drawOnset(timeline, finding, i + 1)),
        leftOut(timeline, 'findings', 'finding'),
        html('div.legend',
             rampLegend(risingStops(), measure.format(heat.least), measure.format(heat.most)),
             hasBlocks &&
                 html('span.faint',
                      'A thin row is a block of ranks, and shows the one farthest from the mean.')),
        drawTimelinePlot(timeline),
        step &&
            html('p', `${plural(step.total, 'step')}, counted on rank ${step.rank} by `,
                 siteLabel(step.stack))),
    drawHeavyPaths(timeline, chosenSpan(timeline),
                   state.span !== '' && button('whole-run', 'Whole run', () => choose({span: ''}))),
  ];
}

addMeasuredView('timeline', 'Timeline', run => run.report.timeline, drawTimelineView);
