// A graph of boxes and arrows, with pan and zoom.

const BOX = {
  letter: 7.3,
  line: 16,
  labelLine: 14,
  padding: 10,
  arrow: 8
};
// Text of 11 pixels.
const LEAST_FIRST_SCALE = 11 / 12;
// The turns of a wheel with no longer pause are one step for Back.
const WHEEL_PAUSE_MS = 300;

function drawBox(node, onfocus) {
  const top = node.y - node.height / 2;
  const attributes = {
    'data-key': `box:${node.key}`,
    class: `box ${node.style}`,
    tabindex: 0,
    role: 'button',
    onclick: node.pick,
    onkeydown: event => handleKey(event, {Enter: node.pick, ' ': node.pick}),
    onfocus,
  };
  const frame = {x: node.x - node.width / 2, y: top, width: node.width, height: node.height, rx: 5};
  const line = (text, i) => svg('text', {x: node.x, y: top + BOX.line * (i + 1) + 1}, text);
  return svg('g', attributes, svg('title', node.title), svg('rect', frame), node.lines.map(line));
}

// An edge meets a box on the side towards its next bend.
function meetingPoint(node, bend, direction) {
  const reach = node.width / 2 - 8, lean = (bend.x - node.x) / 3;
  return {x: node.x + reach * Math.tanh(lean / reach), y: node.y + direction * node.height / 2};
}

// How far a curve leans at a point, in x for each y. It stays upright at its ends and turns.
function slopeAt(points, i) {
  if (i === 0 || i === points.length - 1)
    return 0;
  const slope = (from, to) => (to.x - from.x) / (to.y - from.y);
  const before = slope(points[i - 1], points[i]), after = slope(points[i], points[i + 1]);
  return before * after > 0 ? 2.6 * before * after / (before + after) : 0;
}

function curveThrough(points) {
  const pieces = points.slice(1).map((to, i) => {
    const from = points[i], reach = (to.y - from.y) / 2.5;
    const leaving = [from.x + reach * slopeAt(points, i), from.y + reach];
    const arriving = [to.x - reach * slopeAt(points, i + 1), to.y - reach];
    return `C${leaving} ${arriving} ${to.x},${to.y}`;
  });
  return `M${points[0].x},${points[0].y}${pieces.join('')}`;
}

function routeOf(edge) {
  const bends = edge.chain.slice(1, -1), last = bends[bends.length - 1];
  // Between boxes and tall labels it runs straight down.
  const passage = bend => bend.room <= LAYOUT.bendHeight
      ? [bend]
      : [-0.5, 0.5].map(side => ({x: bend.x, y: bend.y + side * bend.room}));
  const points = [
    meetingPoint(edge.upper, bends[0], 1), ...bends.flatMap(passage),
    meetingPoint(edge.lower, last, -1)
  ];
  if (edge.goesBack)
    points.reverse();
  const tip = points.pop(), base = {x: tip.x, y: tip.y + (edge.goesBack ? BOX.arrow : -BOX.arrow)};
  return {d: curveThrough([...points, base]), base, tip, label: last};
}

function loopOf(node) {
  const x = node.x + node.width / 2 - 12, y = node.y - node.height / 2;
  return {
    d: `M${x + 12},${node.y}C${x + 40},${node.y} ${x + 20},${y - 30} ${x},${y - BOX.arrow}`,
    base: {x, y: y - BOX.arrow},
    tip: {x, y},
    label: {x: x + 30, y: y - 12},
  };
}

function drawArrow(edge) {
  const {d, base, tip} = edge.route, wing = 3 + edge.thickness / 2;
  const points = `${base.x - wing},${base.y} ${base.x + wing},${base.y} ${tip.x},${tip.y}`;
  return svg('g', {class: `arrow ${edge.style}`}, svg('title', edge.title),
             svg('path', {d, 'stroke-width': edge.thickness}), svg('polygon', {points}));
}

function drawLabel(edge) {
  const {x, y} = edge.route.label, height = BOX.labelLine;
  const line = (text, i) => {
    const width = textWidth([text]), top = y - edge.labelHeight / 2 + i * height;
    return [
      svg('rect', {x: x - width / 2, y: top, width, height}),
      svg('text', {x, y: top + height - 3}, text)
    ];
  };
  return edge.lines.length > 0 &&
      svg('g', {class: `label ${edge.style}`}, svg('title', edge.title), edge.lines.map(line));
}

// Moves `sheet`, which has the `size` of the layout, behind the window `frame`.
function newCamera(frame, sheet, size) {
  const camera = {x: 0, y: 0, scale: 1, height: 0}, width = cardWidth();
  camera.pan = (dx, dy) => {
    camera.x += dx;
    camera.y += dy;
    sheet.setAttribute('transform', `translate(${camera.x},${camera.y}) scale(${camera.scale})`);
    frame.setAttribute('height', camera.height);
  };
  // The middle of the part that is in sight.
  const middleY = () => {
    const {top, bottom} = frame.getBoundingClientRect();
    return (Math.max(0, top) + Math.min(innerHeight, bottom)) / 2 - top;
  };
  camera.zoom = (wish, x = width / 2, y = middleY()) => {
    const factor = Math.min(4, Math.max(0.03, camera.scale * wish)) / camera.scale;
    camera.scale *= factor;
    camera.pan((camera.x - x) * (factor - 1), (camera.y - y) * (factor - 1));
  };
  // The window grows with the graph, so that the page's own scrolling leads through it.
  camera.fit = (leastScale = 0) => {
    const room = Math.max(380, innerHeight - 310);
    camera.scale =
        Math.max(leastScale, Math.min(1.1, (width - 60) / size.width, room / size.height));
    camera.height = size.height * camera.scale + 60;
    camera.pan((width - size.width * camera.scale) / 2 - camera.x, 30 - camera.y);
  };
  camera.reveal = node => {
    const x = camera.x + node.x * camera.scale, y = camera.y + node.y * camera.scale;
    const reach = Math.min(width, node.width * camera.scale + 20) / 2;
    const within = (at, least, most) => Math.min(most, Math.max(least, at)) - at;
    camera.pan(within(x, reach, width - reach), within(y, 30, camera.height - 30));
  };
  camera.remember = () =>
      frame.isConnected && remember({
        camera: [camera.x, camera.y, camera.height, 1000 * camera.scale].map(Math.round).join('_')
      });
  camera.restore = ([x, y, height, permille]) => {
    Object.assign(camera,
                  {x, y, height: Math.max(60, height), scale: Math.max(0.03, permille / 1000)});
    camera.pan(0, 0);
  };
  return camera;
}

// The reader's zooms, which Back undoes.
function zoomsOf(camera, frame) {
  const step = act => () => {
    act();
    camera.remember();
  };
  return {
    closer: step(() => camera.zoom(1.25)),
    farther: step(() => camera.zoom(0.8)),
    fit: step(() => {
      camera.fit();
      frame.scrollIntoView({block: 'nearest'});
    }),
  };
}

// The plain wheel is the page's. A touchpad's pinch comes as a wheel with Ctrl.
function wheelOf(camera) {
  let timer = 0;
  return event => {
    const frame = event.currentTarget.getBoundingClientRect();
    const sideways = event.shiftKey
        ? event.deltaX || event.deltaY
        : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      camera.zoom(Math.exp(-event.deltaY / 500), event.clientX - frame.left,
                  event.clientY - frame.top);
      clearTimeout(timer);
      timer = setTimeout(camera.remember, WHEEL_PAUSE_MS);
    } else if (sideways) {
      camera.pan(-sideways, 0);
    } else {
      return;
    }
    event.preventDefault();
  };
}

function steeringOf(camera, zooms) {
  let dragged = 0, last = null;
  const step = 60;
  return {
    onpointerdown: event => [dragged, last] = [0, event],
    onpointermove: event => {
      if (!event.buttons || !last)
        return;
      const dx = event.clientX - last.clientX, dy = event.clientY - last.clientY;
      [dragged, last] = [dragged + Math.hypot(dx, dy), event];
      // This also keeps the end of a drag from being a click on a box.
      if (dragged > 4)
        event.currentTarget.setPointerCapture(event.pointerId);
      camera.pan(dx, dy);
    },
    onpointerup: () => last = null,
    onwheel: wheelOf(camera),
    onkeydown: event => handleKey(event, {
      ArrowLeft: () => camera.pan(step, 0),
      ArrowRight: () => camera.pan(-step, 0),
      ArrowUp: () => camera.pan(0, step),
      ArrowDown: () => camera.pan(0, -step),
      '+': zooms.closer,
      '=': zooms.closer,
      '-': zooms.farther,
      '0': zooms.fit,
    }),
  };
}

function textWidth(lines) {
  return BOX.letter * largest(lines.map(line => printable(line).length));
}

// Nodes have `key`, `lines`, `title`, `style` and `pick()`. Edges have `from`, `to`, a `label` of
// one line or a list, `title`, `style` and `thickness`. If the whole is too wide, `focus` is in
// sight.
function drawDiagram(title, nodes, edges, focus = nodes[0]) {
  for (const node of nodes) {
    node.width = textWidth(node.lines) + 2 * BOX.padding;
    node.height = BOX.line * node.lines.length + BOX.padding;
  }
  for (const edge of edges) {
    edge.lines = [edge.label].flat().filter(Boolean);
    edge.labelWidth = textWidth(edge.lines) + 4;
    edge.labelHeight = BOX.labelLine * edge.lines.length;
  }
  const size = layOut(nodes, edges), sheet = svg('g'), frame = svg('svg');
  const camera = newCamera(frame, sheet, size), zooms = zoomsOf(camera, frame);
  edges.forEach(edge => edge.route = edge.chain ? routeOf(edge) : loopOf(edge.from));
  fill(sheet, edges.map(drawArrow), edges.map(drawLabel),
       nodes.map(node => drawBox(node, () => camera.reveal(node))));
  camera.fit(LEAST_FIRST_SCALE);
  if (focus)
    camera.reveal(focus);
  if (numbersOfState('camera', 4))
    camera.restore(numbersOfState('camera', 4));
  const label = `${title}. Arrow keys pan, plus and minus zoom, and Tab goes to its boxes.`;
  const attributes = {tabindex: 0, 'data-key': 'diagram', 'aria-label': label};
  const tools = html('div.tools', html('span.faint', 'Drag to pan. Ctrl and the wheel zoom.'),
                     html('span.switch', button('zoom-in', '+', zooms.closer, {title: 'Zoom in'}),
                          button('zoom-out', '\u2212', zooms.farther, {title: 'Zoom out'}),
                          button('fit', 'Fit', zooms.fit)));
  return html('div.diagram', tools,
              furnish(frame, [], [{...attributes, ...steeringOf(camera, zooms)}, sheet]));
}
