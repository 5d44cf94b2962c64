// The coalesced stack trace graph: a node for each function, and an edge for the stacks that pass
// from caller to callee.

viewOptions.mostEdges = 30;
viewOptions.search = '';

function edgeKey(node) {
  return `${node.parent.routine.id} ${node.routine.id}`;
}

// A stack counts once on an edge, however often a recursion passes along it.
function isFirstPass(node) {
  for (let above = node.parent; above.parent?.routine; above = above.parent) {
    if (above.routine === node.routine && above.parent.routine === node.parent.routine)
      return false;
  }
  return true;
}

function isFound(routine) {
  return viewOptions.search !== '' &&
      routine.name.toLowerCase().includes(viewOptions.search.toLowerCase());
}

// The functions and edges to draw: what was searched for, then what changed most, then the
// heaviest. Each comes with a way that leads to it.
function selectFromTree(nodes) {
  const routines = new Set(), edges = new Set();
  const take = node => {
    for (; node.routine; node = node.parent) {
      routines.add(node.routine);
      if (node.parent.routine)
        edges.add(edgeKey(node));
    }
  };
  const ranked = [...nodes].sort((a, b) => b.swing - a.swing || b.total - a.total);
  const found = ranked.filter(node => isFound(node.routine));
  for (const node of [...found.filter((_, i) => i < 1000), ...ranked]) {
    if (Math.max(edges.size, routines.size - 1) >= viewOptions.mostEdges)
      break;
    take(node);
  }
  return {routines, edges};
}

function functionBox(routine, nodes) {
  const self = sum(nodes.map(node => node.self)), before = sum(nodes.map(node => node.selfBefore));
  const isSuspected = SUSPECTS[0]?.stack && !DIFF && frameOf(SUSPECTS[0].stack).routine === routine;
  const marks = [
    isSuspected && 'odd', routine.name === state.function && 'chosen', isFound(routine) && 'found'
  ];
  return {
    key: routine.id,
    lines: [routine.label],
    title: `${routine.name}. Self: ${describeValue(self, before)}`,
    style: [routine.kind, ...marks.filter(Boolean)].join(' '),
    pick: () => chooseFunction(routine.name),
  };
}

// Where all ranks changed, the sums say enough, and the graph stays narrow.
function ownChanges(changes) {
  const all = chosenOf(COMPARED_RANKS);
  return changes.filter(change => change.ranks !== all || change.where || countRanks(all) === 1);
}

// The logarithm tells a million from a thousand, and the linear part sets the heaviest apart.
function thicknessOf(weight, scale) {
  const part = Math.min(Math.max(weight, 0), scale);
  return 1 + (1.5 * Math.log1p(part) / Math.log1p(scale) + 3.5 * part / scale || 0);
}

// `scale` is the amount of the widest arrow.
function callArrow(nodes, boxes, scale) {
  const [total, before] = amountsOf(nodes);
  const change = showsDifference() ? realChange(total, before) : 0, changes = changesOfNodes(nodes);
  const [caller, callee] = [nodes[0].parent.routine, nodes[0].routine];
  const weight = showsDifference() ? Math.abs(change) : total;
  const own = ownChanges(changes), unit = unitOf(state.metric);
  const isMinor = change !== 0 && !own.length && weight < scale / 100;
  return {
    from: boxes.get(caller),
    to: boxes.get(callee),
    label: change || own.length ? [change ? formatChange(unit, change) : 'moved', !isMinor && describeBoth(unit, total, before), ...own.map(describeRankChange), !changes.length && 'ranks unclear'] : formatMetric(total),
    title: [
      `${caller.label} \u2192 ${callee.label}: ${describeValue(total, before)}`,
      ...changes.map(describeRankChange)
    ].join('; '),
    style: `${change > 0 ? 'more' : change < 0 ? 'less' : ''} ${isMinor ? 'minor' : ''}`,
    thickness: thicknessOf(weight, scale),
  };
}

function amountsOf(nodes) {
  return ['total', 'before'].map(key => sum(nodes.map(node => node[key])));
}

// Unnamed frames that only lead to one another become one box, as in graphs/render/chains.h.
// Returns the arrows that are left.
function foldChains(boxes, arrows) {
  const leaving = groupBy(arrows, arrow => arrow.from),
        entering = groupBy(arrows, arrow => arrow.to);
  const isLink = ({from, to}) => from.style === 'unnamed' && to.style === 'unnamed' &&
      from !== to && entering.has(from) && leaving.get(from).length === 1 &&
      entering.get(to).length === 1;
  const links = new Set(arrows.filter(isLink));
  const next = box => leaving.get(box)?.find(arrow => links.has(arrow))?.to;
  for (const first of [...boxes.values()].filter(box => next(box) &&
                                                     !links.has(entering.get(box)[0]))) {
    const chain = [first];
    while (next(chain[chain.length - 1]))
      chain.push(next(chain[chain.length - 1]));
    const last = chain[chain.length - 1];
    first.lines = [
      first.lines[0], chain.length > 2 && `${formatCount(chain.length - 2)} more`, last.lines[0]
    ].filter(Boolean);
    Object.assign(first, {title: chain.map(box => box.title).join(' \u2192 '), pick: last.pick});
    leaving.get(last)?.forEach(arrow => arrow.from = first);
    chain.slice(1).forEach(box => boxes.delete(FUNCTIONS[box.key]));
  }
  return arrows.filter(arrow => !links.has(arrow));
}

function drawCallGraph() {
  const [root, ...nodes] = callTree();
  if (!nodes.length)
    return nothingChosen();
  const chosen = selectFromTree(nodes), byRoutine = groupBy(nodes, node => node.routine);
  const byEdge = groupBy(nodes.filter(node => node.parent.routine), edgeKey);
  const boxes = new Map(
      [...chosen.routines].map(routine => [routine, functionBox(routine, byRoutine.get(routine))]));
  const arrows =
      [...chosen.edges].map(key => callArrow(byEdge.get(key).filter(isFirstPass), boxes,
                                             showsDifference() ? root.swing : root.total));
  const found = [...byRoutine.keys()].filter(isFound);
  const drawn = foldChains(boxes, arrows);
  return [
    drawDiagram('Call graph', [...boxes.values()], drawn,
                boxes.get(found.find(routine => boxes.has(routine)))),
    html('p.faint', {id: 'graph-size', 'aria-live': 'polite'},
         viewOptions.search !== '' && `${plural(found.length, 'function')} found. `,
         `Showing ${arrows.length} of ${plural(byEdge.size, 'edge')}. `,
         showsDifference() &&
             'Orange with + is more in the bad run; dashed blue with \u2212 is less. ' +
                 'A change that names no rank is on all of them. ',
         'Click a function to filter every view.'),
  ];
}

function drawGraphView() {
  const holder = html('div.column', drawCallGraph());
  const oninput = event => {
    viewOptions.search = event.target.value.trim();
    forgetCamera();
    fill(holder, drawCallGraph());
  };
  const tools = [
    html('label', 'Search',
         html('input', {type: 'search', 'data-key': 'search', value: viewOptions.search, oninput})),
    menu('Edges', [15, 30, 60, 120, 300].map(count => [count, count]), viewOptions.mostEdges,
         count => setOption('mostEdges', count)),
  ];
  return card(`${metricLabel(state.metric)}, from caller to callee`, tools, holder,
              metricRemarks());
}

addView('graph', 'Call graph', METRIC_NAMES.length > 0, drawGraphView);
