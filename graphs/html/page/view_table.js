// The chosen metric by function, from the top down or from the bottom up.

viewOptions.direction = 'top-down';

function topDownRow(node) {
  return {
    ...node,
    key: callNodeKey(node),
    below: () => [...node.children.values()].map(topDownRow)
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

function metricColumns(root) {
  const unit = () => unitOf(state.metric);
  const name = {
    title: 'Function',
    show: row => functionLink(row.routine),
    value: row => row.routine.short,
    style: 'tight',
    isTree: true
  };
  const amount = (title, field) => numberColumn(
      title, row => row[field], value => value ? formatMetric(value) : html('span.faint', '0'));
  if (showsDifference()) {
    return [
      name, amount('Good', 'before'), amount('Bad', 'total'),
      changeColumn('Difference', row => row.total - row.before, unit),
      changeColumn('Self difference', row => row.self - row.selfBefore, unit)
    ];
  }
  return [
    name, amount('With callees', 'total'), shareColumn('Share', row => row.total / root.total),
    amount('Self', 'self'), shareColumn('Self share', row => row.self / root.total)
  ];
}

// The chosen function's lines, with all that was measured on them or in what they call.
function drawLines() {
  const routine = findFunction(state.function), amounts = new Map();
  eachValue(shownRun(), state.metric, (path, value) => {
    for (const frame of new Set(
             framesOf(path).filter(each => each.routine === routine && each.line)))
      amounts.set(frame, (amounts.get(frame) ?? 0) + value);
  });
  const most = largest([...amounts.values()]);
  const columns = [
    textColumn('Line', ([frame]) => html('span.where', frame.where), ([frame]) => frame.line),
    numberColumn('With callees', ([, value]) => value,
                 value => meter(value / most, formatMetric(value))),
    DATA.with_source &&
        textColumn('Source', ([frame]) => html('code', frame.source?.lines[frame.line])),
  ];
  return amounts.size > 0 &&
      card(`${routine.short} by line`, null,
           drawTable(
               {id: 'lines', columns, rows: [...amounts], sort: 'With callees', firstRows: 8}));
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
    state.function ? drawLines() : null,
    card(`${metricLabel(state.metric)}: ${describeValue(root.total, root.before)}`, tools,
         remark(isTopDown ? 'Each function unfolds into its callees.'
                          : 'Each function unfolds into its callers.'),
         table, state.ranks ? estimateRemark() : null),
  ];
}

addView('table', 'Table', METRIC_NAMES.length > 0, drawTableView);
