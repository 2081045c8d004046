// The tree on screen. Branches are painted on a canvas, and only the cards in sight are elements.

const FAR = 0.36; // Below this zoom no card is readable, so each is painted as a block.
const READABLE = 0.72, CLOSEST = 2.5, EDGE = 28, MOST_OPEN_AT_FIRST = 80;
const stage = byId("stage"), canvas = byId("branches"), cards = byId("cards");
const view = { layout: null, zoom: 1, shift: [0, 0], selected: null, reach: null, frame: 0 };

const room = () => [stage.clientWidth, stage.clientHeight];
const zoomsToFit = (size) => room().map((length, axis) => (length - 2 * EDGE) / size[axis]);
const zoomToFit = (size) => Math.min(...zoomsToFit(size));
// From afar a large tree is a thin line, so its short side stops shrinking once it fits.
const scales = () => zoomsToFit(view.layout.size).map((fit) => Math.max(view.zoom, Math.min(fit, FAR)));
const centreOf = (node) => node.at.map((start, axis) => start + node.size[axis] / 2);
const onScreen = (point) => scales().map((scale, axis) => point[axis] * scale + view.shift[axis]);
const box = ({ at, size }) => ({ left: `${at[0]}px`, top: `${at[1]}px`, width: `${size[0]}px`, height: `${size[1]}px` });

function redraw() {
  view.frame ||= requestAnimationFrame(draw);
}

// Put a point of the tree at a place on the stage.
function pin(point, place) {
  view.shift = scales().map((scale, axis) => place[axis] - point[axis] * scale);
  redraw();
}

const middle = () => room().map((length) => length / 2);

function zoomBy(factor, place = middle()) {
  const point = scales().map((scale, axis) => (place[axis] - view.shift[axis]) / scale);
  view.zoom = Math.min(Math.max(view.zoom * factor, Math.min(zoomToFit(view.layout.size), FAR)), CLOSEST);
  pin(point, place);
}

function panBy(step) {
  view.shift = view.shift.map((shift, axis) => shift + step[axis]);
  redraw();
}

function fit(down = view.layout.down) {
  view.layout = layOut(down);
  view.zoom = Math.min(zoomToFit(view.layout.size), 1.2);
  pin(view.layout.size.map((length) => length / 2), middle());
}

function toggle(node) {
  const place = onScreen(centreOf(node));
  node.open = !node.open;
  view.layout = layOut(view.layout.down);
  pin(centreOf(node), place);
}

// Unfold the way to some nodes. Show the whole tree if it stays readable, and else as much of the first one's way.
function reveal(targets) {
  for (const target of targets) for (let node = target.parent; node; node = node.parent) node.open = true;
  fit();
  if (view.zoom >= 0.7 * READABLE) return;
  view.zoom = READABLE;
  let [low, high] = [targets[0].at, targets[0].at];
  for (let node = targets[0]; node; node = node.parent) {
    const lower = low.map((end, axis) => Math.min(end, node.at[axis]));
    const higher = high.map((end, axis) => Math.max(end, node.at[axis] + node.size[axis]));
    if (node !== targets[0] && zoomToFit(higher.map((end, axis) => end - lower[axis])) < READABLE) break;
    [low, high] = [lower, higher];
  }
  pin(low.map((end, axis) => (end + high[axis]) / 2), middle());
}

function foldAll() {
  for (const node of nodes) node.open = false;
}

// Open the heaviest splits for as long as the tree stays readable, and say how many they are.
function openToFit(down) {
  foldAll();
  const waiting = nodes[0].fork ? [nodes[0]] : [];
  let opened = 0;
  for (let tried = 0; waiting.length && tried < MOST_OPEN_AT_FIRST; tried++) {
    const node = waiting.sort((a, b) => a.weight - b.weight).pop();
    node.open = true;
    node.open = !node.parent || zoomToFit(layOut(down).size) >= READABLE;
    if (node.open) waiting.push(...node.children.filter((child) => child.fork));
    opened += node.open;
  }
  return opened;
}

function overview(down = openToFit(true) >= openToFit(false)) {
  openToFit(down);
  fit(down);
  reveal([nodes[0]]);
}

function elementsOf(node) {
  const parts = node.bar.map(([start, end, background]) =>
    make("i", { style: { left: `${100 * start}%`, right: `${100 - 100 * end}%`, background } }),
  );
  const dot = node.dot !== null && make("b", { style: { left: `${100 * node.dot}%` } });
  const face = make(
    "button",
    { className: "face", onclick: () => select(node) },
    make("strong", {}, node.title.join("\n")),
    parts.length > 0 && make("span", { className: "bar" }, parts, dot),
    make("small", {}, node.notes.join("\n")),
  );
  const fold = node.fork && make("button", { className: "fold", onclick: () => toggle(node) });
  const style = { "--colour": node.colour, "--ink": node.ink };
  const card = make("div", { className: `card ${node.kind}`, data: { id: node.id }, style }, face, fold);
  card.classList.toggle("empty", !node.weight);
  const mark = node.tag.marked && make("i", { className: "mark" }, "?");
  const tag = make("div", { className: "tag", hidden: !node.parent }, make("span", {}, node.tag.lines.join("\n")), mark);
  return { card, tag, fold, whole: make("div", {}, tag, card) };
}

const isDimmed = (node) => Boolean(view.reach) && !view.reach.has(node);

function placeCard(node) {
  const { card, tag, fold, whole } = (node.elements ??= elementsOf(node));
  Object.assign(card.style, box(node));
  Object.assign(tag.style, box(node.tag));
  whole.className = view.reach ? (isDimmed(node) ? "dimmed" : "lit") : "";
  card.classList.toggle("selected", node === view.selected);
  if (fold) {
    card.classList.toggle("folded", !node.open);
    fold.textContent = node.open ? "−" : `+${node.leaves.toLocaleString("en")}`;
    fold.ariaExpanded = Boolean(node.open);
    fold.title = `${node.open ? "Fold" : "Unfold"} ${node.leaves.toLocaleString("en")} leaves`;
  }
  return whole;
}

function paintBranch(pen, node, [start, bend, ...rest]) {
  const lit = view.reach?.has(node);
  pen.strokeStyle = lit ? node.colour : view.reach ? model.dimmed : node.tint;
  pen.lineWidth = Math.max(node.thickness * Math.max(view.zoom, FAR), lit ? 3 : 0.6);
  pen.setLineDash(node.weight ? [] : [4, 3]);
  pen.beginPath();
  pen.moveTo(...start);
  pen.lineTo(...bend);
  pen.bezierCurveTo(...rest[0], ...rest[1], ...rest[2]);
  pen.lineTo(...rest[3]);
  pen.stroke();
}

function draw() {
  view.frame = 0;
  const [width, height] = room(), [sx, sy] = scales(), [dx, dy] = view.shift;
  const project = ([x, y]) => [x * sx + dx, y * sy + dy];
  const inSight = ([x0, y0], [x1, y1]) =>
    Math.max(x0, x1) > -EDGE && Math.min(x0, x1) < width + EDGE && Math.max(y0, y1) > -EDGE && Math.min(y0, y1) < height + EDGE;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const dimmed of [true, false]) {
    for (const node of view.layout.shown) {
      const way = node.parent && isDimmed(node) === dimmed && node.branch.map(project);
      if (way && inSight(way[0], way[5])) paintBranch(pen, node, way);
    }
  }
  const wanted = new Set();
  for (const node of view.layout.shown) {
    const corner = project(node.at), far = [corner[0] + node.size[0] * sx, corner[1] + node.size[1] * sy];
    if (!inSight(corner, far) && !inSight(project(node.tag.at), far)) continue;
    if (view.zoom >= FAR) {
      wanted.add(placeCard(node));
    } else {
      pen.fillStyle = isDimmed(node) ? model.dimmed : node.fork ? node.tint : node.colour;
      pen.fillRect(...corner, Math.max(far[0] - corner[0], 1), Math.max(far[1] - corner[1], 1));
    }
  }
  // Cards that stay in sight stay in place, or they would lose the keyboard's focus.
  for (const element of [...cards.children]) if (!wanted.delete(element)) element.remove();
  cards.append(...wanted);
  cards.style.transform = `translate(${dx}px, ${dy}px) scale(${view.zoom})`;
  stage.classList.toggle("down", view.layout.down);
  byId("count").textContent = `${view.layout.shown.length.toLocaleString("en")} of ${nodes.length.toLocaleString("en")} nodes`;
}
