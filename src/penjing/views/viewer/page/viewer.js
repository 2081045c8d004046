// What the viewport shows: which splits are open, the selected node, and the pan and zoom. draw.js paints it.

import { connectControls, toolbarOf } from "./controls.js";
import { draw, legendOf } from "./draw.js";
import { fill, make } from "./elements.js";
import { layOut, READABLE_ZOOM, VIEW_MARGIN } from "./layout.js";
import { tr } from "./messages.js";

const MAX_FIT_ZOOM = 1.2,
  MAX_ZOOM = 2.5,
  MAX_SPLITS_TRIED = 80;
const boxCentre = (node) => node.corner.map((start, axis) => start + node.size[axis] / 2);

export class Viewer {
  layout = null;
  zoom = 1;
  shift = [0, 0];
  selected = null;
  // A map from each node on a highlighted row's path to the share of the row that reaches it.
  rowShares = null;
  // It is given each node that is selected.
  onSelect = () => {};
  #pendingFrame = 0;

  // Fill an element with the toolbar, the viewport and the legend. A small tree is shown whole down to `minWholeZoom`.
  constructor(element, minWholeZoom = 0) {
    Object.assign(this, { element, minWholeZoom });
    this.canvas = make("canvas", { id: "branches" });
    this.boxLayer = make("div", { id: "node-boxes" });
    this.count = make("span", { id: "count", className: "hint" });
    this.legend = make("div", { className: "legend" });
    const ariaLabel = tr(
      "The tree. Arrow keys pan, + and - zoom, and 0 fits. Enter goes to a node, where arrow keys walk the tree.",
    );
    this.viewport = make("div", { id: "viewport", tabIndex: 0, role: "group", ariaLabel }, this.canvas, this.boxLayer);
    fill(element, toolbarOf(this), this.viewport, this.legend);
    connectControls(this);
    new ResizeObserver(() => this.selected && this.reveal([this.selected])).observe(this.viewport);
  }

  // Take a tree that viewer_model.py wrote, and link each node to its parent and children. By default it runs in
  // the direction that suits it.
  load(model, topDown) {
    this.model = model;
    this.nodes = model.nodes;
    for (const node of this.nodes) {
      node.children = [];
      node.parent = this.nodes[node.parent];
      node.parent?.children.push(node);
      node.depth = node.parent ? node.parent.depth + 1 : 0;
    }
    // Below this zoom no text is readable, so each node box is painted as a plain block. A small tree keeps its boxes.
    this.blockZoom = model.opensWhole ? 0.1 : 0.36;
    fill(this.legend, legendOf(model));
    if (model.opensWhole) this.showWhole(topDown);
    else this.showOverview(topDown);
  }

  // Take an edited tree. If it has the same nodes, the view stays as it is. Otherwise it keeps its direction, and
  // what was open stays open.
  update(model) {
    const { nodes, zoom, shift, layout } = this,
      wasOpen = new Set(nodes.filter((node) => node.open).map((node) => node.id));
    this.load(model, layout.topDown);
    if (nodes.length === this.nodes.length && nodes.every((node, position) => node.id === this.nodes[position].id)) {
      for (const node of this.nodes) node.open = wasOpen.has(node.id);
      Object.assign(this, { zoom, shift, layout: layOut(model, layout.topDown) });
      return;
    }
    const selected = this.nodes.find((node) => node.id === this.selected.id);
    for (const node of this.nodes)
      node.open ||= node.children.length > 0 && (wasOpen.has(node.id) || node === selected);
    this.reveal([selected?.children[0] ?? selected ?? this.nodes[0]]);
  }

  select(node) {
    this.selected = node;
    this.onSelect(node);
    this.redraw();
  }

  // Select a node and bring it into view, unless it is there already. It may take the keyboard's focus.
  goTo(node, { focus = false } = {}) {
    if (!this.isInView(node)) this.reveal([node]);
    this.select(node);
    if (!focus) return;
    draw(this);
    (node.elements?.content.isConnected ? node.elements.content : this.viewport).focus({ preventScroll: true });
  }

  redraw() {
    this.#pendingFrame ||= requestAnimationFrame(() => {
      this.#pendingFrame = 0;
      draw(this);
    });
  }

  // Pan and zoom.

  get size() {
    return [this.viewport.clientWidth, this.viewport.clientHeight];
  }

  get centre() {
    return this.size.map((length) => length / 2);
  }

  // Zoomed far out, a large tree would be a thin line. So each axis stops shrinking once the tree fits on that axis.
  get scales() {
    return this.zoomsToFit(this.layout.size).map((zoom) => Math.max(this.zoom, Math.min(zoom, this.blockZoom)));
  }

  zoomsToFit(size) {
    return this.size.map((length, axis) => Math.max(length - 2 * VIEW_MARGIN, 1) / size[axis]);
  }

  zoomToFit(size) {
    return Math.min(...this.zoomsToFit(size));
  }

  toScreen(point) {
    return this.scales.map((scale, axis) => point[axis] * scale + this.shift[axis]);
  }

  isInView(node) {
    if (this.zoom < this.blockZoom || !this.layout.shown.includes(node)) return false;
    const corner = this.toScreen(node.corner);
    return this.size.every((length, axis) => corner[axis] >= 0 && corner[axis] + node.size[axis] * this.zoom <= length);
  }

  // Pan so that a point of the tree lies at a point of the viewport.
  panTo(treePoint, screenPoint) {
    this.shift = this.scales.map((scale, axis) => screenPoint[axis] - treePoint[axis] * scale);
    this.redraw();
  }

  panBy(step) {
    this.shift = this.shift.map((shift, axis) => shift + step[axis]);
    this.redraw();
  }

  zoomBy(factor, screenPoint = this.centre) {
    const treePoint = this.scales.map((scale, axis) => (screenPoint[axis] - this.shift[axis]) / scale);
    const minZoom = Math.min(this.zoomToFit(this.layout.size), this.blockZoom);
    this.zoom = Math.min(Math.max(this.zoom * factor, minZoom), MAX_ZOOM);
    this.panTo(treePoint, screenPoint);
  }

  fit(topDown = this.layout.topDown) {
    this.layout = layOut(this.model, topDown);
    this.zoom = Math.min(this.zoomToFit(this.layout.size), MAX_FIT_ZOOM);
    this.panTo(
      this.layout.size.map((length) => length / 2),
      this.centre,
    );
  }

  // Unfold the paths to some nodes. Show the whole tree if it stays readable, or else the first node and as many of its
  // ancestors as fit.
  reveal(targets) {
    for (const target of targets) for (let node = target.parent; node; node = node.parent) node.open = true;
    this.fit();
    if (this.zoom >= (this.model.opensWhole ? this.minWholeZoom : 0.7 * READABLE_ZOOM)) return;
    this.zoom = READABLE_ZOOM;
    let [low, high] = [targets[0].corner, targets[0].corner];
    for (let node = targets[0]; node; node = node.parent) {
      const lower = low.map((end, axis) => Math.min(end, node.corner[axis]));
      const higher = high.map((end, axis) => Math.max(end, node.corner[axis] + node.size[axis]));
      if (node !== targets[0] && this.zoomToFit(higher.map((end, axis) => end - lower[axis])) < READABLE_ZOOM) break;
      [low, high] = [lower, higher];
    }
    // Centre those nodes, as far as that leaves no empty room beyond an edge of the tree.
    const middleOn = (half, axis) => {
      const reach = Math.min((half - VIEW_MARGIN) / READABLE_ZOOM, this.layout.size[axis] / 2);
      return Math.min(Math.max((low[axis] + high[axis]) / 2, reach), this.layout.size[axis] - reach);
    };
    this.panTo(this.centre.map(middleOn), this.centre);
  }

  // Folding.

  // Fold or unfold a split, and keep its box where it is on the screen.
  toggleFold(node) {
    const screenPoint = this.toScreen(boxCentre(node));
    node.open = !node.open;
    this.layout = layOut(this.model, this.layout.topDown);
    this.panTo(boxCentre(node), screenPoint);
  }

  foldAll() {
    for (const node of this.nodes) node.open = false;
  }

  unfoldAll() {
    for (const node of this.nodes) node.open = node.children.length > 0;
  }

  // Open the splits with the most rows for as long as the tree stays readable. Return how many are open.
  openToFit(topDown) {
    this.foldAll();
    const splitsAmong = (nodes) => nodes.filter((node) => node.children.length);
    const frontier = splitsAmong([this.nodes[0]]);
    let opened = 0;
    for (let tried = 0; frontier.length && tried < MAX_SPLITS_TRIED; tried++) {
      const node = frontier.sort((a, b) => a.weight - b.weight).pop();
      node.open = true;
      if (node.parent && this.zoomToFit(layOut(this.model, topDown).size) < READABLE_ZOOM) {
        node.open = false;
      } else {
        frontier.push(...splitsAmong(node.children));
        opened++;
      }
    }
    return opened;
  }

  // Show the top of the tree. By default it runs in the direction that lets more splits be open.
  showOverview(topDown = this.openToFit(true) >= this.openToFit(false)) {
    this.openToFit(topDown);
    this.fit(topDown);
    this.reveal([this.nodes[0]]);
  }

  // Show every node, by default in the direction that draws them larger. Top down is preferred if it is readable.
  showWhole(topDown) {
    this.unfoldAll();
    const zoom = (way) => Math.min(this.zoomToFit(layOut(this.model, way).size), READABLE_ZOOM);
    this.fit(topDown ?? zoom(true) >= zoom(false));
  }
}
