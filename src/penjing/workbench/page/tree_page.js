// The page on which the tree is grown: the bar with its scores, the viewer, the node's panel and the tabs.

import { fill, make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { Viewer } from "../../views/viewer/page/viewer.js";
import { openDownloads } from "./dialogs.js";
import { NodePanel } from "./node_panel.js";
import { offersOf } from "./offers.js";
import { button, hint, notice, refill } from "./parts.js";
import { Tabs } from "./tabs.js";

// Below this zoom, even a small tree is shown around its selected node and not whole.
const MIN_WHOLE_ZOOM = 0.52;
const scoreOf = (name, figure, id) =>
  make("div", { className: "score" }, make("span", {}, name), make("b", { id }, figure));

export class TreePage {
  constructor(app) {
    this.app = app;
    this.header = make("header");
    this.notes = make("div", { className: "notices" });
    this.viewer = new Viewer(make("div", { id: "viewer", className: "sheet" }), MIN_WHOLE_ZOOM);
    this.panel = new NodePanel(app, this);
    this.tabs = new Tabs(app, this);
    this.viewer.onSelect = (node) => {
      this.panel.show(node);
      this.tabs.onSelect(node);
    };
    const main = make("main", {}, this.viewer.element, this.panel.element, this.tabs.element);
    this.element = make("div", { className: "work" }, this.header, this.notes, main);
  }

  takeFocus() {
    this.viewer.goTo(this.viewer.selected, { focus: true });
  }

  nodeWith(id) {
    return this.viewer.nodes.find((node) => node.id === id);
  }

  show({ tree: view }, isNew) {
    const { viewer } = this;
    this.view = view;
    this.showHeader();
    fill(
      this.notes,
      offersOf(this.app, { open: false }),
      view.notes.map((text) => notice(text)),
    );
    // The selection stays on its node, or else moves up to the nearest one that is left.
    const path = [],
      focus = viewer.boxLayer.matches(":focus-within");
    for (let node = !isNew && viewer.selected; node; node = node.parent) path.push(node.id);
    if (isNew) viewer.load(view.model);
    else viewer.update(view.model);
    const selected = path.map((id) => this.nodeWith(id)).find(Boolean) ?? viewer.nodes[0];
    this.tabs.forgetNode();
    viewer.goTo(selected, { focus });
    this.tabs.show();
  }

  step(by) {
    const isPossible = ({ position, history }) => position + by in history;
    if (this.app.nPending || isPossible(this.view))
      this.app.change(() => ({ type: "go_to_step", position: this.view.position + by }));
  }

  showHeader() {
    const { app, view } = this,
      { history, position } = view,
      { leaves, scores } = history[position];
    // These stay focusable at the ends of the history, so that the keyboard does not lose its place.
    const stepButton = (text, by, step, keys) =>
      button(text, () => this.step(by), {
        ariaDisabled: !(position + by in history),
        title: position + by in history ? `${step.text} (${keys})` : "",
      });
    const reminder = view.hasHoldout
      ? tr("Each choice that you make by the hold-out wears it out, and makes its score more optimistic.")
      : tr("There is no hold-out, and a training score flatters a tree. Add one in Set-up.");
    refill(
      this.header,
      make(
        "div",
        { className: "title" },
        make("h1", { title: view.title }, view.title),
        make("p", { className: "hint", title: view.subtitle }, view.subtitle),
      ),
      button(tr("Set-up"), () => app.change({ type: "open_setup" })),
      make(
        "div",
        { className: "joined" },
        stepButton(tr("Undo"), -1, history[position], "Ctrl+Z"),
        stepButton(tr("Redo"), 1, history[position + 1], "Ctrl+Shift+Z"),
      ),
      make(
        "div",
        { className: "scores", role: "status" },
        scoreOf(tr("Leaves"), leaves, "leaves"),
        scoreOf(tr("Training {score}", { score: view.scoreName }), scores[0], "training-score"),
        scoreOf(tr("Hold-out {score}", { score: view.scoreName }), scores[1], "holdout-score"),
        hint(reminder),
      ),
      button(tr("Download…"), () => openDownloads(app, view), { className: "primary" }),
      app.themeButton(),
    );
  }

  onKey(event) {
    // In a text field, these keys undo the typing.
    if (
      !(event.ctrlKey || event.metaKey) ||
      event.composedPath()[0].matches?.("input:is([type=text], [type=search], :not([type]))")
    )
      return;
    const by = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    if (!by) return;
    event.preventDefault();
    this.step(by);
  }
}
