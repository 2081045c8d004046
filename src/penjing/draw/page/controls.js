// Pointer, wheel, keys and buttons for the viewer.

const LEAST_DRAG = 4, KEY_STEP = 60, ZOOM_STEP = 1.4;
const pointers = new Map();

function placeOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

stage.onpointerdown = (event) => {
  if (!event.button) pointers.set(event.pointerId, placeOf(event));
};
stage.onpointermove = (event) => {
  const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
  if (!from || (!stage.hasPointerCapture(event.pointerId) && distance(from, to) < LEAST_DRAG)) return;
  // Once it is captured, letting go over a card is no click on it.
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, to);
  const other = [...pointers.values()].find((place) => place !== to);
  if (other) zoomBy(distance(to, other) / (distance(from, other) || 1), other);
  else panBy([to[0] - from[0], to[1] - from[1]]);
};
onpointerup = onpointercancel = (event) => pointers.delete(event.pointerId);
stage.ondblclick = (event) => {
  if (!event.target.closest("button")) zoomBy(Math.max(2, READABLE / view.zoom), placeOf(event));
};
stage.addEventListener(
  "wheel",
  (event) => {
    // Someone who is only scrolling down the page should not be caught here.
    if (!event.ctrlKey && !event.metaKey && !byId("viewer").contains(document.activeElement)) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200), placeOf(event));
  },
  { passive: false },
);

const keys = {
  ArrowLeft: () => panBy([KEY_STEP, 0]),
  ArrowRight: () => panBy([-KEY_STEP, 0]),
  ArrowUp: () => panBy([0, KEY_STEP]),
  ArrowDown: () => panBy([0, -KEY_STEP]),
  "+": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => fit(),
};
stage.onkeydown = (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
};

byId("closer").onclick = keys["+"];
byId("farther").onclick = keys["-"];
byId("fit").onclick = keys[0];
byId("turn").onclick = () => fit(!view.layout.down);
byId("overview").onclick = () => overview(view.layout.down);
byId("unfold").onclick = () => {
  for (const node of nodes) node.open = Boolean(node.fork);
  fit();
};

overview();
new ResizeObserver(() => reveal([view.selected])).observe(stage);
