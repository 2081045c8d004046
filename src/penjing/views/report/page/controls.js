// Connect the pointer, the wheel, the keyboard and the toolbar to the viewer.

const MIN_DRAG = 4, KEY_STEP = 60, ZOOM_STEP = 1.4;
const pointers = new Map(); // The last position of each pointer that is pressed.

function positionOf(event) {
  const { left, top } = viewport.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

viewport.onpointerdown = (event) => {
  if (event.button === 0) pointers.set(event.pointerId, positionOf(event));
};
viewport.onpointermove = (event) => {
  const [from, to] = [pointers.get(event.pointerId), positionOf(event)];
  if (!from || (!viewport.hasPointerCapture(event.pointerId) && distance(from, to) < MIN_DRAG)) return;
  // Capturing the pointer keeps a drag that ends over a node box from counting as a click on it.
  viewport.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, to);
  // Two pointers pinch, and one pans.
  const other = [...pointers.values()].find((position) => position !== to);
  if (other) zoomBy(distance(to, other) / (distance(from, other) || 1), other);
  else panBy([to[0] - from[0], to[1] - from[1]]);
};
onpointerup = onpointercancel = (event) => pointers.delete(event.pointerId);
viewport.ondblclick = (event) => {
  if (!event.target.closest("button")) zoomBy(Math.max(2, READABLE_ZOOM / view.zoom), positionOf(event));
};
viewport.addEventListener(
  "wheel",
  (event) => {
    // The wheel scrolls the page as usual, unless the viewer has the focus or Ctrl or Command is held.
    if (!event.ctrlKey && !event.metaKey && !byId("viewer").contains(document.activeElement)) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200), positionOf(event));
  },
  { passive: false },
);

const keyActions = {
  ArrowLeft: () => panBy([KEY_STEP, 0]),
  ArrowRight: () => panBy([-KEY_STEP, 0]),
  ArrowUp: () => panBy([0, KEY_STEP]),
  ArrowDown: () => panBy([0, -KEY_STEP]),
  "+": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => fitToViewport(),
};
viewport.onkeydown = (event) => {
  if (!keyActions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keyActions[event.key]();
};

byId("zoom-in").onclick = keyActions["+"];
byId("zoom-out").onclick = keyActions["-"];
byId("fit").onclick = keyActions[0];
byId("turn").onclick = () => fitToViewport(!view.layout.topDown);
byId("overview").onclick = () => showOverview(view.layout.topDown);
byId("unfold").onclick = () => {
  unfoldAll();
  fitToViewport();
};

if (model.opensWhole) showWhole();
else showOverview();
new ResizeObserver(() => reveal([view.selected])).observe(viewport);
