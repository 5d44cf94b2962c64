// The coalesced stack trace graph: a node for each function, and an edge for the stacks that pass
// from caller to callee.

viewOptions.mostEdges = 30;
viewOptions.search = '';

function edgeKey(node) {
  return `${node.parent.routine.id} ${node.routine.id}`;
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
    lines: [routine.short],
    title: `${routine.name}. Self: ${describeValue(self, before)}`,
    style: [routine.kind, ...marks.filter(Boolean)].join(' '),
    pick: () => chooseFunction(routine.name),
  };
}

function callArrow(nodes, boxes, whole) {
  const total = sum(nodes.map(node => node.total)), before = sum(nodes.map(node => node.before));
  const change = showsDifference() ? total - before : 0;
  const [caller, callee] = [nodes[0].parent.routine, nodes[0].routine];
  return {
    from: boxes.get(caller),
    to: boxes.get(callee),
    label: change ? formatChange(unitOf(state.metric), change) : formatMetric(total),
    title: `${caller.short} \u2192 ${callee.short}: ${describeValue(total, before)}`,
    style: change > 0 ? 'more'
        : change < 0  ? 'less'
                      : '',
    thickness: change       ? 3
        : showsDifference() ? 1
                            : 1 + 4 * Math.sqrt(Math.min(1, total / whole) || 0),
  };
}

function drawCallGraph() {
  const [root, ...nodes] = callTree();
  if (!nodes.length)
    return nothingChosen();
  const chosen = selectFromTree(nodes), byRoutine = groupBy(nodes, node => node.routine);
  const byEdge = groupBy(nodes.filter(node => node.parent.routine), edgeKey);
  const boxes = new Map(
      [...chosen.routines].map(routine => [routine, functionBox(routine, byRoutine.get(routine))]));
  const arrows = [...chosen.edges].map(key => callArrow(byEdge.get(key), boxes, root.total));
  const found = [...byRoutine.keys()].filter(isFound);
  return [
    drawDiagram('Call graph', [...boxes.values()], arrows,
                boxes.get(found.find(routine => boxes.has(routine)))),
    html('p.faint', {id: 'graph-size', 'aria-live': 'polite'},
         viewOptions.search !== '' && `${plural(found.length, 'function')} found. `,
         `Showing ${arrows.length} of ${plural(byEdge.size, 'edge')}. `,
         showsDifference() &&
             'Orange with + is more in the bad run; dashed blue with \u2212 is less. ',
         'Drag to pan, scroll to zoom, and click a function to filter every view.'),
  ];
}

function drawGraphView() {
  const holder = html('div.column', drawCallGraph());
  const oninput = event => {
    viewOptions.search = event.target.value.trim();
    fill(holder, drawCallGraph());
  };
  const tools = [
    html('label', 'Search',
         html('input', {type: 'search', 'data-key': 'search', value: viewOptions.search, oninput})),
    menu('Edges', [15, 30, 60, 120, 300].map(count => [count, count]), viewOptions.mostEdges,
         count => setOption('mostEdges', count)),
  ];
  return card(`${metricLabel(state.metric)}, from caller to callee`, tools, holder,
              state.ranks ? estimateRemark() : null);
}

addView('graph', 'Call graph', METRIC_NAMES.length > 0, drawGraphView);
