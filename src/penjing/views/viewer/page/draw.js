// Paint the viewport. Branches go on a canvas, and only the visible node boxes are elements, so large trees stay fast.

import { make, swatch } from "./elements.js";
import { VIEW_MARGIN } from "./layout.js";
import { tr, trn } from "./messages.js";

const isDimmed = (viewer, node) => viewer.rowShares !== null && !viewer.rowShares.has(node);
const missingMark = () => make("i", { className: "mark" }, "?");
const cssArea = ({ corner: [left, top], size: [width, height] }) =>
  ({ left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });

function elementsOf(viewer, node) {
  const segments = node.bar.map(([start, end, background]) =>
    make("i", { style: { left: `${100 * start}%`, right: `${100 - 100 * end}%`, background } }),
  );
  const marker = node.marker !== null && make("b", { style: { left: `${100 * node.marker}%` } });
  const content = make(
    "button",
    { className: "box-content", onclick: () => viewer.select(node) },
    make("strong", {}, node.title.join("\n")),
    node.headline && make("span", { className: "headline" }, node.headline),
    segments.length > 0 && make("span", { className: "bar" }, segments, marker),
    make("small", {}, node.notes.join("\n")),
  );
  const foldButton = node.children.length > 0 && make("button", { className: "fold", onclick: () => viewer.toggleFold(node) });
  const style = { "--colour": node.colour, "--line-colour": node.lineColour, "--text-colour": node.textColour };
  const box = make("div", { className: `node-box ${node.kind}`, data: { id: node.id }, style }, content, foldButton);
  const mark = node.label.takesMissing && missingMark();
  const text = make("span", {}, node.label.lines.join("\n"));
  const label = make("div", { className: "edge-label", hidden: !node.parent }, text, mark);
  return { box, content, label, foldButton, group: make("div", {}, label, box) };
}

// Bring a node's elements up to date, making them on first use. Return the element that holds them.
function updateElements(viewer, node) {
  const { box, content, label, foldButton, group } = (node.elements ??= elementsOf(viewer, node));
  Object.assign(box.style, cssArea(node));
  Object.assign(label.style, cssArea(node.label));
  group.className = viewer.rowShares ? (isDimmed(viewer, node) ? "dimmed" : "highlighted") : "";
  box.classList.toggle("selected", node === viewer.selected);
  // Tab stops only at the selected node, and the arrow keys lead to the others.
  content.tabIndex = node === viewer.selected ? 0 : -1;
  if (foldButton) {
    foldButton.tabIndex = content.tabIndex;
    const count = node.leafCount;
    box.classList.toggle("folded", !node.open);
    foldButton.textContent = node.open ? "−" : `+${count.toLocaleString("en")}`;
    foldButton.ariaExpanded = Boolean(node.open);
    foldButton.title = node.open ? tr("Fold {count:,} leaves", { count }) : tr("Unfold {count:,} leaves", { count });
  }
  return group;
}

function paintBranch(viewer, context, node, [start, curveStart, control1, control2, curveEnd, end]) {
  const highlighted = viewer.rowShares?.has(node);
  context.strokeStyle = highlighted ? node.lineColour : viewer.rowShares ? viewer.model.dimmedColour : node.branchColour;
  context.lineWidth = Math.max(node.branchWidth * Math.max(viewer.zoom, viewer.blockZoom), highlighted ? 3 : 0.6);
  context.setLineDash(node.weight ? [] : [4, 3]);
  context.beginPath();
  context.moveTo(...start);
  context.lineTo(...curveStart);
  context.bezierCurveTo(...control1, ...control2, ...curveEnd);
  context.lineTo(...end);
  context.stroke();
}

export function draw(viewer) {
  const { canvas, boxLayer, viewport, nodes } = viewer;
  const [width, height] = viewer.size, [scaleX, scaleY] = viewer.scales, [shiftX, shiftY] = viewer.shift;
  const project = ([x, y]) => [x * scaleX + shiftX, y * scaleY + shiftY];
  const overlaps = (a, b, length) => Math.max(a, b) > -VIEW_MARGIN && Math.min(a, b) < length + VIEW_MARGIN;
  const isVisible = ([x0, y0], [x1, y1]) => overlaps(x0, x1, width) && overlaps(y0, y1, height);
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);

  // Dimmed branches are painted first, so that a highlighted path lies on top of them.
  for (const dimmed of [true, false]) {
    for (const node of viewer.layout.shown) {
      if (!node.parent || isDimmed(viewer, node) !== dimmed) continue;
      const points = node.branch.map(project);
      if (isVisible(points[0], points.at(-1))) paintBranch(viewer, context, node, points);
    }
  }

  const visible = new Set();
  for (const node of viewer.layout.shown) {
    const [left, top] = project(node.corner), [boxWidth, boxHeight] = [node.size[0] * scaleX, node.size[1] * scaleY];
    const farCorner = [left + boxWidth, top + boxHeight];
    if (!isVisible([left, top], farCorner) && !isVisible(project(node.label.corner), farCorner)) continue;
    if (viewer.zoom >= viewer.blockZoom) {
      visible.add(updateElements(viewer, node));
    } else {
      context.fillStyle = isDimmed(viewer, node) ? viewer.model.dimmedColour : node.children.length ? node.branchColour : node.colour;
      context.fillRect(left, top, Math.max(boxWidth, 1), Math.max(boxHeight, 1));
    }
  }
  // A box that stays visible is not appended again, because it would lose the keyboard's focus.
  for (const element of [...boxLayer.children]) if (!visible.delete(element)) element.remove();
  boxLayer.append(...visible);
  boxLayer.style.transform = `translate(${shiftX}px, ${shiftY}px) scale(${viewer.zoom})`;
  viewport.classList.toggle("top-down", viewer.layout.topDown);
  const shown = viewer.layout.shown.length;
  viewer.count.textContent = trn("{shown:,} of {count:,} node", "{shown:,} of {count:,} nodes", nodes.length, { shown });
}

export const legendOf = (model) =>
  model.legend.map(({ text, swatches, hasMark }) =>
    make("span", { className: swatches.length ? "" : "hint" }, swatches.map(swatch), hasMark && [missingMark(), " "], text),
  );
