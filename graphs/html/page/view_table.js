// The chosen metric by function, from the top down or from the bottom up.

viewOptions.direction = 'top-down';

function topDownRow(node) {
  return {
    ...node,
    nodes: [node],
    key: callNodeKey(node),
    below: () => [...node.children.values()]
                     .sort((a, b) => b.swing - a.swing || b.total - a.total)
                     .map(topDownRow)
  };
}

function isOutermost(node) {
  let caller = node.parent;
  while (caller && caller.routine !== node.routine)
    caller = caller.parent;
  return !caller;
}

// A trail leads from the tree's node `origin` up to its caller `at`. Recursion counts once.
function bottomUpRows(trails, parentKey) {
  return [...groupBy(trails, trail => trail.at.routine)].map(([routine, own]) => {
    const key = `${parentKey}/${routine.id}`, outer = own.filter(trail => trail.isOutermost);
    const add = (some, field) => sum(some.map(trail => trail.origin[field]));
    const callers = () => own.filter(trail => trail.at.parent.routine)
                              .map(trail => ({...trail, at: trail.at.parent}));
    return {
      key,
      routine,
      nodes: outer.map(trail => trail.origin),
      total: add(outer, 'total'),
      before: add(outer, 'before'),
      self: add(own, 'self'),
      selfBefore: add(own, 'selfBefore'),
      below: () => bottomUpRows(callers(), key),
    };
  });
}

function rowsByFunction(nodes) {
  return bottomUpRows(nodes.map(node => ({origin: node, at: node, isOutermost: isOutermost(node)})),
                      '');
}

function amountColumn(title, field) {
  return numberColumn(title, row => row[field],
                      value => value ? formatMetric(value) : html('span.faint', '0'));
}

function metricColumns(root) {
  const name = {
    title: 'Function',
    show: row => functionLink(row.routine, row.routine.label),
    value: row => row.routine.label,
    style: 'tight',
    isTree: true
  };
  if (showsDifference()) {
    return [
      name, amountColumn('Good', 'before'), amountColumn('Bad', 'total'),
      differenceColumn('Difference', row => row.total, row => row.before),
      differenceColumn('Self difference', row => row.self, row => row.selfBefore),
      changedRanksColumn(row => changesOfNodes(row.nodes))
    ];
  }
  return [
    name, amountColumn('With callees', 'total'),
    shareColumn('Share', row => row.total / root.total), amountColumn('Self', 'self'),
    shareColumn('Self share', row => row.self / root.total)
  ];
}

function drawTableView() {
  const [root, ...nodes] = callTree(), isTopDown = viewOptions.direction === 'top-down';
  const sorts = showsDifference() ? ['Difference', 'Self difference'] : ['With callees', 'Self'];
  const table = drawTable({
    id: `${viewOptions.direction}${showsDifference() ? '-difference' : ''}`,
    rows: isTopDown ? topDownRow(root).below() : rowsByFunction(nodes),
    columns: metricColumns(root),
    sort: sorts[isTopDown ? 0 : 1],
    children: row => row.below(),
    opens: row => isTopDown && (root.swing ? row.swing >= root.swing / 10 : !row.parent.routine),
  });
  const tools = optionToggles('Direction', 'direction',
                              [['top-down', 'Top-down'], ['bottom-up', 'Bottom-up']]);
  return [
    drawLines(),
    card(`${metricLabel(state.metric)}: ${describeValue(root.total, root.before)}`, tools,
         remark(isTopDown ? 'Each function unfolds into its callees.'
                          : 'Each function unfolds into its callers.'),
         table, metricRemarks()),
  ];
}

addView('table', 'Table', METRIC_NAMES.length > 0, drawTableView);
