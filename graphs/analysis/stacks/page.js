// The ranks' stacks, merged into one tree.

// The path whose source is shown, while the filters let it through; else that of the first stack.
viewOptions.openStack = 0;

// Returns the root. Each node has the `groups` that pass through it, and those that `end` there.
function mergeStacks(groups) {
  const nodes = new Map([[0, {key: 0, parent: null, groups: [], end: [], children: []}]]);
  const nodeOf = path => {
    if (!nodes.has(path)) {
      const parent = nodeOf(callerOf(path));
      nodes.set(path, {key: path, parent, groups: [], end: [], children: []});
      parent.children.push(nodes.get(path));
    }
    return nodes.get(path);
  };
  for (const group of groups) {
    nodeOf(group.stack).end.push(group);
    for (let node = nodeOf(group.stack); node; node = node.parent)
      node.groups.push(group);
  }
  return nodes.get(0);
}

function passesThrough(stack, path) {
  while (stack > path)
    stack = callerOf(stack);
  return stack === path;
}

function openPathOf(groups) {
  if (viewOptions.openStack &&
      groups.some(group => passesThrough(group.stack, viewOptions.openStack)))
    return viewOptions.openStack;
  let path = groups[0]?.stack;
  while (path && !hasSource(frameOf(path)))
    path = callerOf(path);
  return path;
}

function stackColumns(total, open) {
  const ranksOf = node => node.ranks ??= joinRanks(node.groups.map(group => group.ranks));
  const countOf = node => node.count ??= sum(node.groups.map(group => countRanks(group.ranks)));
  const startsBranch = node =>
      !node.parent?.parent || node.groups.length < node.parent.groups.length;
  const where = node => {
    const frame = frameOf(node.key);
    const attributes = {class: 'link where', 'aria-pressed': String(node.key === open)};
    return frame && hasSource(frame) ? button(`line:${node.key}`, frame.where,
                                              () => setOption('openStack', node.key), attributes)
                                     : html('span.where', frame?.where);
  };
  const name = node =>
      node.key ? functionLink(frameOf(node.key).routine) : html('span.faint', 'no stack');
  const states = node => [...new Set(node.end.map(describePlace))].map(
      text => [html('span.badge', text), ' ']);
  return [
    {title: 'Function', show: name, style: 'tight', isTree: true},
    {title: 'Line', show: where, style: 'tight'},
    {title: 'Ranks', show: node => startsBranch(node) && ranksLink(ranksOf(node)), style: 'tight'},
    {
      title: 'Count',
      show: node => startsBranch(node) && meter(countOf(node) / total, formatCount(countOf(node))),
      style: 'number'
    },
    textColumn('State', states),
  ];
}

function drawStacks({report}) {
  const suspect = report.suspects[0]?.rank;
  const groups =
      report.groups.filter(isChosenEntry).map(group => ({...group, ranks: chosenOf(group.ranks)}));
  const root = mergeStacks(groups), odd = groups.find(group => hasRank(group.ranks, suspect));
  const stackless = root.end.map(group => ({key: 0, groups: [group], end: [group], children: []}));
  const open = openPathOf(groups), frame = frameOf(open);
  const table = drawTable({
    id: 'stacks',
    rows: [...root.children, ...stackless],
    columns: stackColumns(sum(groups.map(group => countRanks(group.ranks))), open),
    children: node => node.children,
    opens: () => true,
    isOdd: node => node.groups.length === 1 && node.groups[0] === odd,
    firstRows: 100,
  });
  return card(
      'Ranks by stack', null,
      remark(
          'Callers come first. Ranks stand where a branch starts, and their state where it ends.'),
      frame ? html('div.wide-split', html('div.column', table),
                   html('div.pinned', sourceAround(frame)))
            : table);
}

addMeasuredView('stacks', 'Stacks', run => run.report.groups.some(group => group.stack),
                drawStacks);
