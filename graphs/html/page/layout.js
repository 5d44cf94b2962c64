// Lays a directed graph out in layers, from the top down.

const LAYOUT = {
  gap: 16,
  bendGap: 10,
  layerGap: 18,
  bendHeight: 14,
  sweeps: 8
};

// Returns the nodes with callers first, as far as cycles allow.
function orderNodes(nodes, edges) {
  const leaving = groupBy(edges, edge => edge.from), seen = new Set(), finished = [];
  const visit = node => {
    if (seen.has(node))
      return;
    seen.add(node);
    leaving.get(node)?.forEach(edge => visit(edge.to));
    finished.push(node);
  };
  const reached = new Set(edges.map(edge => edge.to));
  [...nodes.filter(node => !reached.has(node)), ...nodes].forEach(visit);
  return finished.reverse();
}

// Nodes take the even layers, which leaves one between for the edges' labels.
function assignLayers(nodes, edges) {
  const order = orderNodes(nodes, edges);
  order.forEach((node, place) => Object.assign(node, {place, layer: 0, above: [], below: []}));
  for (const edge of edges) {
    edge.goesBack = edge.from.place > edge.to.place;
    [edge.upper, edge.lower] = edge.goesBack ? [edge.to, edge.from] : [edge.from, edge.to];
  }
  for (const edge of [...edges].sort((a, b) => a.upper.place - b.upper.place))
    edge.lower.layer = Math.max(edge.lower.layer, edge.upper.layer + 2);
}

// Gives each edge a bend in every layer that it crosses. The last one holds its label.
function addBends(edge) {
  edge.chain = [edge.upper];
  for (let layer = edge.upper.layer + 1; layer < edge.lower.layer; layer++) {
    const hasLabel = layer === edge.lower.layer - 1, width = hasLabel ? edge.labelWidth : 0;
    const height = Math.max(LAYOUT.bendHeight, hasLabel ? edge.labelHeight : 0);
    edge.chain.push({layer, width, height, isBend: true, above: [], below: []});
  }
  edge.chain.push(edge.lower);
  edge.chain.slice(1).forEach((lower, i) => {
    lower.above.push(edge.chain[i]);
    edge.chain[i].below.push(lower);
  });
}

// In the order of a walk from the top, which keeps a tree free of crossings.
function fillLayers(nodes) {
  const layers = [], seen = new Set();
  const visit = item => {
    if (seen.has(item))
      return;
    seen.add(item);
    (layers[item.layer] ??= []).push(item);
    item.below.forEach(visit);
  };
  nodes.filter(node => node.layer === 0).forEach(visit);
  return layers;
}

// Puts each item as near to its `wish` as its order allows. Those that collide move as one block.
function settleLayer(layer) {
  const blocks = [];
  let offset = 0;
  layer.forEach((item, i) => {
    item.offset = offset + item.width / 2;
    offset += item.width + (item.isBend || layer[i + 1]?.isBend ? LAYOUT.bendGap : LAYOUT.gap);
    let block = {items: [item], pull: item.wish - item.offset};
    const shift = each => each.pull / each.items.length;
    while (blocks.length && shift(blocks[blocks.length - 1]) > shift(block)) {
      const left = blocks.pop();
      block = {items: [...left.items, ...block.items], pull: left.pull + block.pull};
    }
    blocks.push(block);
  });
  for (const block of blocks)
    block.items.forEach(item => item.x = item.offset + block.pull / block.items.length);
}

function sweep(layers, side, reorders) {
  for (const layer of side === 'below' ? [...layers].reverse() : layers) {
    for (const item of layer) {
      const pulls = side === 'both' ? [...item.above, ...item.below] : item[side];
      const mean = pulls.length ? sum(pulls.map(other => other.x)) / pulls.length : item.x ?? 0;
      // A slight pull to the middle keeps separate parts from drifting apart.
      item.wish = 0.96 * mean;
    }
    if (reorders)
      layer.sort((a, b) => a.wish - b.wish);
    settleLayer(layer);
  }
}

// Nodes have a `width` and a `height`, and get the `x` and `y` of their middles. Edges have `from`,
// `to`, `labelWidth` and `labelHeight`. All but loops get a `chain` of items from the upper end to
// the lower, and `goesBack` if they point upwards. Returns the size of the whole.
function layOut(nodes, allEdges) {
  const edges = allEdges.filter(edge => edge.from !== edge.to);
  assignLayers(nodes, edges);
  edges.forEach(addBends);
  const layers = fillLayers(nodes);
  for (let round = 0; round < LAYOUT.sweeps; round++) {
    sweep(layers, 'above', round > 0);
    sweep(layers, 'below', true);
  }
  sweep(layers, 'above', true);
  for (let round = 0; round < LAYOUT.sweeps; round++)
    sweep(layers, 'both', false);

  // With the boxes in place, the edges between them can cross in whatever order is straightest.
  for (const layer of layers.filter((_, number) => number % 2)) {
    layer.forEach(bend => bend.wish = 0.6 * bend.below[0].x + 0.4 * bend.above[0].x);
    layer.sort((a, b) => a.wish - b.wish);
    settleLayer(layer);
  }

  const items = layers.flat();
  const left = items.reduce((least, item) => Math.min(least, item.x - item.width / 2), Infinity);
  let top = 0;
  for (const layer of layers) {
    const height = largest(layer.map(item => item.height));
    layer.forEach(item =>
                      Object.assign(item, {x: item.x - left, y: top + height / 2, room: height}));
    top += height + LAYOUT.layerGap;
  }
  const width = largest(items.map(item => item.x + item.width / 2));
  return {width, height: top - LAYOUT.layerGap};
}
