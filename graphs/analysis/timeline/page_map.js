// The timeline's heat map of ranks against time. page_data.c tells what a row is.

const PERMILLE = 1000;

// A measure has the `key` of its series, and `read(item, seconds)` gives a cell's value.
const TIMELINE_MEASURES = (() => {
  const share = (key, label, read = item => item / PERMILLE) =>
      ({key: `${key}_permille`, label, read, format: formatShare, isShare: true});
  const rate = (key, label, format) => ({
    key,
    label,
    read: (item, seconds) => item / seconds,
    format: value => `${format(value)}/s`,
    isShare: false,
  });
  return [
    share('mpi', 'Time outside MPI', item => 1 - item / PERMILLE),
    share('computing', 'Computing'),
    share('blocked', 'Blocked'),
    share('no_core', 'No core, outside MPI'),
    share('no_core_in_mpi', 'No core, in MPI'),
    rate('calls', 'MPI calls', formatRate),
    rate('collectives', 'Collectives', formatRate),
    {
      key: 'resident_bytes',
      label: 'Resident memory',
      read: item => item,
      format: formatBytes,
      isShare: false
    },
    rate('read_bytes', 'Bytes read', formatBytes),
    rate('written_bytes', 'Bytes written', formatBytes),
  ];
})();

function formatRate(value) {
  return value < 100 ? String(Number(value.toPrecision(3))) : formatCount(value);
}

// An item that is not known becomes NaN.
function readSeries(series) {
  return series.split(' ').map(Number);
}

function windowLength(timeline, at) {
  return timeline.edges_ns[at + 1] - timeline.edges_ns[at];
}

// The cells of each row, and the values at the ends of the ramp.
const heatOf = rememberLast((timeline, measure) => {
  const cells = timeline.rows.map(
      row => readSeries(row[measure.key])
                 .map((item, at) => measure.read(item, windowLength(timeline, at) / 1e9)));
  const known = cells.flat().filter(Number.isFinite), most = largest(known);
  return measure.isShare
      ? {cells, least: 0, most: 1}
      : {cells, least: known.reduce((least, value) => Math.min(least, value), most), most};
});

// Where each row starts, and the last one ends. One that stands out has room for its label.
function rowEdges({rows}) {
  const usual = Math.max(1, Math.min(24, Math.floor(320 / rows.length))), edges = [0];
  rows.forEach((row, i) => edges.push(edges[i] + (row.stands_out ? Math.max(usual, 12) : usual)));
  return edges;
}

// From nanoseconds to pixels, as a chart of that width has them.
function timeScale({edges_ns: edges}, width) {
  const end = edges[edges.length - 1];
  return ns => CHART.left + (width - CHART.left - CHART.right) * Math.min(1, ns / end);
}

function paintHeat(pen, timeline, heat, x) {
  const tops = rowEdges(timeline), colourAt = ramp(risingStops()), empty = themeColour('level');
  const lefts = timeline.edges_ns.map(ns => Math.round(x(ns)));
  timeline.rows.forEach((row, i) => {
    const height = tops[i + 1] - tops[i];
    pen.globalAlpha = chosenOf(row.ranks) ? 1 : 0.22;
    heat.cells[i].forEach((value, at) => {
      pen.fillStyle = Number.isFinite(value)
          ? colourAt((value - heat.least) / (heat.most - heat.least))
          : empty;
      pen.fillRect(lefts[at], tops[i], Math.max(1, lefts[at + 1] - lefts[at]),
                   height - (height >= 6 ? 1 : 0));
    });
  });
  pen.globalAlpha = 1;
}

// Rows that stand out have the first claim to a label.
function paintRowLabels(pen, timeline) {
  const tops = rowEdges(timeline), taken = [];
  const labels = timeline.rows.map((row, i) => ({row, y: (tops[i] + tops[i + 1]) / 2}));
  const room = tops[1] >= 14 ? 14 : 28;
  pen.textAlign = 'right';
  pen.textBaseline = 'middle';
  for (const {row, y} of [...labels.filter(each => each.row.stands_out), ...labels]) {
    const at = Math.max(6, Math.min(y, tops[tops.length - 1] - 6));
    if (taken.some(other => Math.abs(other - at) < (row.stands_out ? 11 : room)))
      continue;
    taken.push(at);
    pen.fillStyle = themeColour(row.stands_out ? 'ink' : 'faint');
    pen.fillText(String(parseInt(row.ranks, 10)), CHART.left - 8, at);
  }
}

// A finding about all ranks has only its line.
function paintOnsets(pen, timeline, x) {
  const tops = rowEdges(timeline);
  for (const finding of timeline.findings) {
    const isAbout = timeline.rows.map(row => commonRanks(row.ranks, finding.ranks) !== '');
    if (isAbout.every(Boolean))
      continue;
    pen.beginPath();
    for (const i of [...isAbout.keys()].filter(each => isAbout[each])) {
      const y = (tops[i] + tops[i + 1]) / 2, left = x(finding.since_ns);
      pen.moveTo(left - 9, y - 6);
      pen.lineTo(left + 1, y);
      pen.lineTo(left - 9, y + 6);
      pen.closePath();
    }
    Object.assign(pen, {fillStyle: ALARM_COLOUR, strokeStyle: themeColour('card'), lineWidth: 3});
    pen.stroke();
    pen.fill();
  }
}

function drawHeatMap(timeline, measure, width) {
  const tops = rowEdges(timeline), height = tops[tops.length - 1], x = timeScale(timeline, width);
  const canvas = html('canvas', {
    id: 'heat-map',
    width: width * devicePixelRatio,
    height: height * devicePixelRatio,
    style: {height: `${height}px`},
  });
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  paintHeat(pen, timeline, heatOf(timeline, measure), x);
  paintRowLabels(pen, timeline);
  paintOnsets(pen, timeline, x);
  return canvas;
}

// The rank whose value a cell shows.
function rankOfCell(row, measure, at) {
  return listRanks(row.ranks)[readSeries(row.places[measure.key])[at] ?? 0];
}

function describeHeat(timeline, measure, index, at) {
  const row = timeline.rows[index], value = heatOf(timeline, measure).cells[index][at];
  if (!Number.isFinite(value))
    return `nothing recorded on ${describeRanks(row.ranks)}`;
  const among = countRanks(row.ranks) > 1 ? `, the oddest of ${describeRanks(row.ranks)}` : '';
  return `${measure.format(value)} on rank ${rankOfCell(row, measure, at)}${among}`;
}
