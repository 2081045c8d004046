// What the viewport shows: which splits are open, and the pan and zoom. draw.js paints it.

// Below this zoom no text is readable, so each node box is painted as a plain block. A small tree keeps its boxes.
const BLOCK_ZOOM = model.opensWhole ? 0.1 : 0.36;
const READABLE_ZOOM = 0.72, MAX_FIT_ZOOM = 1.2, MAX_ZOOM = 2.5, VIEW_MARGIN = 28, MAX_SPLITS_TRIED = 80;
const viewport = byId("viewport");
// `rowShares` maps each node on the highlighted row's path to the share of the row that reaches it.
const view = { layout: null, zoom: 1, shift: [0, 0], selected: null, rowShares: null, pendingFrame: 0 };

const viewportSize = () => [viewport.clientWidth, viewport.clientHeight];
const viewportCentre = () => viewportSize().map((length) => length / 2);
const zoomsToFit = (size) => viewportSize().map((length, axis) => (length - 2 * VIEW_MARGIN) / size[axis]);
const zoomToFit = (size) => Math.min(...zoomsToFit(size));
// Zoomed far out, a large tree would be a thin line. So each axis stops shrinking once the tree fits on that axis.
const axisScales = () => zoomsToFit(view.layout.size).map((zoom) => Math.max(view.zoom, Math.min(zoom, BLOCK_ZOOM)));
const boxCentre = (node) => node.corner.map((start, axis) => start + node.size[axis] / 2);
const toScreen = (point) => axisScales().map((scale, axis) => point[axis] * scale + view.shift[axis]);

function redraw() {
  view.pendingFrame ||= requestAnimationFrame(draw);
}

// Pan so that a point of the tree lies at a point of the viewport.
function panTo(treePoint, screenPoint) {
  view.shift = axisScales().map((scale, axis) => screenPoint[axis] - treePoint[axis] * scale);
  redraw();
}

function panBy(step) {
  view.shift = view.shift.map((shift, axis) => shift + step[axis]);
  redraw();
}

function zoomBy(factor, screenPoint = viewportCentre()) {
  const treePoint = axisScales().map((scale, axis) => (screenPoint[axis] - view.shift[axis]) / scale);
  const minZoom = Math.min(zoomToFit(view.layout.size), BLOCK_ZOOM);
  view.zoom = Math.min(Math.max(view.zoom * factor, minZoom), MAX_ZOOM);
  panTo(treePoint, screenPoint);
}

function fitToViewport(topDown = view.layout.topDown) {
  view.layout = layOut(topDown);
  view.zoom = Math.min(zoomToFit(view.layout.size), MAX_FIT_ZOOM);
  panTo(view.layout.size.map((length) => length / 2), viewportCentre());
}

// Fold or unfold a split, and keep its box where it is on the screen.
function toggleFold(node) {
  const screenPoint = toScreen(boxCentre(node));
  node.open = !node.open;
  view.layout = layOut(view.layout.topDown);
  panTo(boxCentre(node), screenPoint);
}

// Unfold the paths to some nodes. Show the whole tree if it stays readable, or else the first node and as many of its
// ancestors as fit.
function reveal(targets) {
  for (const target of targets) for (let node = target.parent; node; node = node.parent) node.open = true;
  fitToViewport();
  if (model.opensWhole || view.zoom >= 0.7 * READABLE_ZOOM) return;
  view.zoom = READABLE_ZOOM;
  let [low, high] = [targets[0].corner, targets[0].corner];
  for (let node = targets[0]; node; node = node.parent) {
    const lower = low.map((end, axis) => Math.min(end, node.corner[axis]));
    const higher = high.map((end, axis) => Math.max(end, node.corner[axis] + node.size[axis]));
    if (node !== targets[0] && zoomToFit(higher.map((end, axis) => end - lower[axis])) < READABLE_ZOOM) break;
    [low, high] = [lower, higher];
  }
  panTo(low.map((end, axis) => (end + high[axis]) / 2), viewportCentre());
}

function foldAll() {
  for (const node of nodes) node.open = false;
}

function unfoldAll() {
  for (const node of nodes) node.open = Boolean(node.routing);
}

// Open the splits with the most rows for as long as the tree stays readable. Return how many are open.
function openToFit(topDown) {
  foldAll();
  const frontier = nodes[0].routing ? [nodes[0]] : [];
  let opened = 0;
  for (let tried = 0; frontier.length && tried < MAX_SPLITS_TRIED; tried++) {
    const node = frontier.sort((a, b) => a.weight - b.weight).pop();
    node.open = true;
    if (node.parent && zoomToFit(layOut(topDown).size) < READABLE_ZOOM) {
      node.open = false;
    } else {
      frontier.push(...node.children.filter((child) => child.routing));
      opened++;
    }
  }
  return opened;
}

// Show the top of the tree. By default it runs in the direction that lets more splits be open.
function showOverview(topDown = openToFit(true) >= openToFit(false)) {
  openToFit(topDown);
  fitToViewport(topDown);
  reveal([nodes[0]]);
}

// Show every node, in the direction that draws them larger. Top down is preferred if it is readable.
function showWhole() {
  unfoldAll();
  const zoom = (topDown) => Math.min(zoomToFit(layOut(topDown).size), READABLE_ZOOM);
  fitToViewport(zoom(true) >= zoom(false));
}
