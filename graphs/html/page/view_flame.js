// The chosen metric as a flame graph, with callers on top.

const FLAME_ROW = 22;

// In a difference both runs give width, so that a path shows whichever of them has it.
function flameWeight(node) {
  return Math.max(0, node.total + node.before);
}

function zoomedNode(root) {
  const step = (node, id) => node.children.get(FUNCTIONS[id]) ?? node;
  return state.bar.split('/').slice(1).reduce(step, root);
}

// Each bar has a `node`, a `depth`, and a `left` and `width` from 0 to 1.
function flameBars(zoomed) {
  const bars = [], thinnest = 1.5 / cardWidth();
  for (let node = zoomed.parent; node; node = node.parent)
    bars.unshift({node, left: 0, width: 1, depth: 0, element: null});
  bars.forEach((bar, depth) => bar.depth = depth);
  const place = (node, left, depth) => {
    const width = flameWeight(node) / flameWeight(zoomed);
    if (!(width >= thinnest))
      return;
    bars.push({node, left, width, depth, element: null});
    for (const child of [...node.children.values()].sort((a, b) =>
                                                             flameWeight(b) - flameWeight(a))) {
      place(child, left, depth + 1);
      left += flameWeight(child) / flameWeight(zoomed);
    }
  };
  place(zoomed, 0, bars.length);
  return bars;
}

function describeBar(node, root) {
  const share = showsDifference() ? '' : ` (${formatShare(node.total / root.total)})`;
  return `: ${describeValue(node.total, node.before)}${share}. Self: ${
      describeValue(node.self, node.selfBefore)}.`;
}

function flameKeys(bar, bars) {
  const row = bars.filter(other => other.depth === bar.depth), at = row.indexOf(bar);
  const enter = other => other?.element.focus();
  return {
    ArrowLeft: () => enter(row[at - 1]),
    ArrowRight: () => enter(row[at + 1]),
    ArrowUp: () => enter(bars.find(other => other.node === bar.node.parent)),
    ArrowDown: () => enter(bars.find(other => other.node.parent === bar.node)),
    f: () => bar.node.routine && chooseFunction(bar.node.routine.name),
  };
}

function flameLegend() {
  if (showsDifference())
    return rampLegend(divergingStops(), 'only in the good run', 'only in the bad run');
  const kinds = {code: 'function', mpi: 'MPI call', mark: 'mark', unnamed: 'no name'};
  const isUsed = kind => FUNCTIONS.some(routine => routine.kind === kind);
  return Object.keys(kinds).filter(isUsed).map(kind => legendItem(themeColour(kind), kinds[kind]));
}

function drawFlame(root) {
  const zoomed = zoomedNode(root), bars = flameBars(zoomed), colourAt = ramp(divergingStops());
  const readout = html('p.readout', {'aria-live': 'polite'});
  const tell = node =>
      fill(readout, node.routine ? functionLink(node.routine) : 'All', describeBar(node, root),
           changesOfNodes([node]).map(change => ` On ${describeRankChange(change)}.`));
  for (const bar of bars) {
    const {node} = bar, change = showsDifference() ? realChange(node.total, node.before) : 0;
    const style = {
      left: `${100 * bar.left}%`,
      width: `${100 * bar.width}%`,
      top: `${FLAME_ROW * bar.depth}px`
    };
    if (showsDifference()) {
      style.background = colourAt(placeOfChange(change / Math.max(node.total, node.before) || 0));
      style.color = inkOn(style.background);
    }
    const zoom = () => choose({bar: callNodeKey(node)});
    const name = node.routine?.label ?? 'All';
    const label = name + (change ? ` ${formatChange(unitOf(state.metric), change)}` : '');
    bar.element = button(`bar:${callNodeKey(node)}`, bar.width * cardWidth() > 24 && label, zoom, {
      class: `name ${node.routine?.kind ?? 'unnamed'} ${
          node.routine?.name === state.function ? 'chosen' : ''}`,
      style,
      title: name + describeBar(node, root),
      tabindex: node === zoomed ? 0 : -1,
      onfocus: () => tell(node),
      onmouseenter: () => tell(node),
      onkeydown: event => handleKey(event, flameKeys(bar, bars)),
    });
  }
  tell(zoomed);
  const height = `${FLAME_ROW * (largest(bars.map(bar => bar.depth)) + 1)}px`;
  const onmouseleave = () => tell(zoomed);
  return [
    readout, html('div.flame', {style: {height}, onmouseleave}, bars.map(bar => bar.element))
  ];
}

function drawFlameView() {
  const [root] = callTree();
  return card(
      `${metricLabel(state.metric)}, with callers on top`, html('div.legend', flameLegend()),
      flameWeight(root) ? drawFlame(root) : nothingChosen(),
      remark(
          'Click a bar to zoom in, and its name above the graph to filter every view. By keyboard: arrows, Enter and F.'),
      metricRemarks());
}

addView('flame', 'Flame graph', METRIC_NAMES.length > 0, drawFlameView);
