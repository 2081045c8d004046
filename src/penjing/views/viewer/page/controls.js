// Connect the pointer, the wheel, the keyboard and the toolbar to a viewer.

import { make } from "./elements.js";
import { READABLE_ZOOM } from "./layout.js";
import { tr, trc } from "./messages.js";

const MIN_DRAG = 4,
  KEY_STEP = 60,
  ZOOM_STEP = 1.4;
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function connectPointer(viewer) {
  const { viewport } = viewer;
  const pointers = new Map(); // The last position of each pointer that is pressed.
  const positionOf = (event) => {
    const { left, top } = viewport.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  viewport.onpointerdown = (event) => {
    if (event.button === 0) pointers.set(event.pointerId, positionOf(event));
  };
  viewport.onpointermove = (event) => {
    // A button may have been released outside the viewport.
    if (!event.buttons) pointers.delete(event.pointerId);
    const [from, to] = [pointers.get(event.pointerId), positionOf(event)];
    if (!from || (!viewport.hasPointerCapture(event.pointerId) && distance(from, to) < MIN_DRAG)) return;
    // Capturing the pointer keeps a drag that ends over a node box from counting as a click on it.
    viewport.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, to);
    // Two pointers pinch, and one pans.
    const other = [...pointers.values()].find((position) => position !== to);
    if (other) viewer.zoomBy(distance(to, other) / (distance(from, other) || 1), other);
    else viewer.panBy([to[0] - from[0], to[1] - from[1]]);
  };
  viewport.onpointerup = viewport.onpointercancel = (event) => pointers.delete(event.pointerId);
  viewport.ondblclick = (event) => {
    if (!event.target.closest("button")) viewer.zoomBy(Math.max(2, READABLE_ZOOM / viewer.zoom), positionOf(event));
  };
  const onWheel = (event) => {
    // The wheel scrolls the page as usual, unless the viewer has the focus or Ctrl or Command is held.
    if (!event.ctrlKey && !event.metaKey && !viewer.element.matches(":focus-within")) return;
    event.preventDefault();
    viewer.zoomBy(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200), positionOf(event));
  };
  viewport.addEventListener("wheel", onWheel, { passive: false });
}

// The node that an arrow key leads to: the parent, the first child, or the nearest one of the same depth.
function neighbourOf(viewer, key) {
  const node = viewer.selected,
    { shown, topDown } = viewer.layout;
  const [inwards, outwards, before] = topDown
    ? ["ArrowUp", "ArrowDown", "ArrowLeft"]
    : ["ArrowLeft", "ArrowRight", "ArrowUp"];
  if (key === inwards) return node.parent;
  if (key === outwards) return node.children[0];
  const beside = shown[shown.indexOf(node) + (key === before ? -1 : 1)];
  return beside?.depth === node.depth ? beside : undefined;
}

function connectKeys(viewer) {
  const actions = {
    ArrowLeft: () => viewer.panBy([KEY_STEP, 0]),
    ArrowRight: () => viewer.panBy([-KEY_STEP, 0]),
    ArrowUp: () => viewer.panBy([0, KEY_STEP]),
    ArrowDown: () => viewer.panBy([0, -KEY_STEP]),
    "+": () => viewer.zoomBy(ZOOM_STEP),
    "-": () => viewer.zoomBy(1 / ZOOM_STEP),
    0: () => viewer.fit(),
  };
  viewer.viewport.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const onNode = event.target !== viewer.viewport,
      walks = onNode && event.key.startsWith("Arrow");
    if (walks) viewer.goTo(neighbourOf(viewer, event.key) ?? viewer.selected, { focus: true });
    else if (event.key === "Enter" && !onNode) viewer.goTo(viewer.selected, { focus: true });
    else if (actions[event.key]) actions[event.key]();
    else return;
    event.preventDefault();
  };
}

export function connectControls(viewer) {
  connectPointer(viewer);
  connectKeys(viewer);
}

export function toolbarOf(viewer) {
  const tool = (text, onclick, ariaLabel = null) => make("button", { onclick, ariaLabel }, text);
  const unfold = () => {
    viewer.unfoldAll();
    viewer.fit();
  };
  return make(
    "div",
    { className: "tools" },
    tool("+", () => viewer.zoomBy(ZOOM_STEP), tr("Zoom in")),
    tool("−", () => viewer.zoomBy(1 / ZOOM_STEP), tr("Zoom out")),
    tool(trc("zoom to show the whole tree", "Fit"), () => viewer.fit()),
    tool(tr("Unfold all"), unfold),
    tool(tr("Top only"), () => viewer.showOverview(viewer.layout.topDown)),
    tool(trc("change the direction of the tree", "Turn"), () => viewer.fit(!viewer.layout.topDown)),
    make("span", { className: "hint" }, tr("Drag to pan. Click, then scroll to zoom.")),
    viewer.count,
  );
}
