// Line charts and histograms.

const CHART = {
  left: 70,
  right: 24,
  top: 10,
  bottom: 40
};

// Round values from 0 up to at least `most`.
function chartTicks(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 4) / 4));
  const step = [1, 2, 5, 10].map(factor => factor * power).find(each => each * 5 >= most);
  return Array.from({length: Math.max(1, Math.ceil(most / step)) + 1}, (_, i) => i * step);
}

function formatBriefly(value) {
  return formatScaled(value, ['', 'k', 'M', 'G', 'T']).replace(' ', '');
}

// Returns the axes' elements, and functions from values to pixels.
function chartFrame(chart, mostX, mostY) {
  const ticks = chartTicks(mostY), floor = chart.height - CHART.bottom,
        end = chart.width - CHART.right;
  const x = value => CHART.left + (end - CHART.left) * value / (mostX || 1);
  const y = value => floor - (floor - CHART.top) * value / ticks[ticks.length - 1];
  const level = value => [svg('line', {x1: CHART.left, x2: end, y1: y(value), y2: y(value)}),
                          svg('text', {x: CHART.left - 8, y: y(value) + 4, 'text-anchor': 'end'},
                              chart.formatY(value)),
  ];
  const below = (at, text, drop = 16) =>
      svg('text', {x: x(at), y: floor + drop, 'text-anchor': 'middle'}, text);
  return {x, y, below, axes: [ticks.map(level), below(mostX / 2, chart.titleX, 34)]};
}

function chartElement(chart, ...content) {
  const attributes = {
    viewBox: `0 0 ${chart.width} ${chart.height}`,
    role: 'img',
    'aria-label': chart.title
  };
  return svg('svg.chart', attributes, content);
}

// Each of `lines` has a `label`, a `colour` and `points`, which are pairs of x and y.
function drawLineChart(chart, lines) {
  const points = lines.flatMap(line => line.points),
        mostX = chart.mostX ?? largest(points.map(([x]) => x));
  const {x, y, below, axes} = chartFrame(chart, mostX, largest(points.map(point => point[1])));
  const dashes = ['', '7 3', '2 3'];
  const polyline = (line, i) => svg('polyline', {
    points:
        line.points.map(point => `${x(point[0]).toFixed(1)},${y(point[1]).toFixed(1)}`).join(' '),
    stroke: line.colour,
    'stroke-dasharray': dashes[i % dashes.length] || null,
  },
                                    svg('title', line.label));
  const marks =
      chartTicks(mostX).filter(tick => tick <= mostX).map(tick => below(tick, chart.formatX(tick)));
  return chartElement(chart, axes, marks, lines.map(polyline));
}

// Each of `bars` has a `label` and a `value`.
function drawHistogram(chart, bars) {
  const {x, y, below, axes} = chartFrame(chart, bars.length, largest(bars.map(bar => bar.value)));
  const every = Math.ceil(52 / (x(1) - x(0)));
  const column = (bar, i) =>
      [svg('rect',
           {x: x(i) + 1, y: y(bar.value), width: x(1) - x(0) - 2, height: y(0) - y(bar.value)},
           svg('title', `${bar.label}: ${formatCount(bar.value)}`)),
       i % every === 0 && below(i + 0.5, bar.label),
  ];
  return chartElement(chart, axes, bars.map(column));
}
