// The tabs below the tree. Pressing the open one again closes it, which gives the tree more room.

import { fill, make, swatch } from "../../views/viewer/page/elements.js";
import { button, focusOn, formOf, hint, keyed, refill, row, selectOf, svgOf, tableOf } from "./parts.js";

const chartLegend = (entries) => entries.map(({ text, colour }) => make("p", {}, swatch(colour), text));
const notesOf = (notes) => notes.map((text) => hint(text));

export class Tabs {
  current = null;
  rows = { held_out: false, page: 0 };

  constructor(app, page) {
    Object.assign(this, { app, page });
    this.list = make("div", { className: "tab-bar" });
    this.panel = make("div", { className: "scroller", role: "tabpanel", tabIndex: 0 });
    this.element = make("div", { className: "sheet tabs" }, this.list, this.panel);
  }

  get fillers() {
    const ask = (type, render) => () => this.app.load(this.panel, { type }, (view) => render.call(this, view));
    return {
      Segments: ask("segments_tab", this.segmentsOf),
      Gains: ask("gains_tab", this.chartsOf),
      Size: ask("size_tab", this.sizesOf),
      ...(this.page.view.hasEvent && { "Cut-off": ask("cutoffs_tab", this.cutoffsOf) }),
      Rows: () => this.showRows(),
      History: () => this.showHistory(),
    };
  }

  open(name) {
    this.current = name;
    fill(this.panel);
    this.show();
  }

  show() {
    const { fillers, element } = this,
      names = Object.keys(fillers);
    if (!(this.current in fillers)) this.current = null;
    const tabOf = (name, n) => {
      const isOpen = name === this.current,
        tabIndex = isOpen || (!this.current && !n) ? 0 : -1;
      const onkeydown = ({ key }) => focusOn(this.list, names[n + { ArrowLeft: -1, ArrowRight: 1 }[key]]);
      return button(name, () => this.open(isOpen ? null : name), {
        role: "tab",
        ariaSelected: isOpen,
        tabIndex,
        onkeydown,
      });
    };
    const resize = () => {
      element.classList.toggle("tall");
      this.show();
    };
    const size = element.classList.contains("tall") ? "Smaller" : "Larger";
    const tools = this.current && [
      button(size, resize, { className: "link last", ...keyed("resize") }),
      button("Hide", () => this.open(null), { className: "link" }),
    ];
    refill(this.list, make("div", { role: "tablist" }, names.map(tabOf)), tools);
    Object.assign(this.panel, { hidden: !this.current, ariaLabel: this.current });
    this.app.forget(this.panel);
    fillers[this.current]?.();
  }

  // The tree has changed, and `show` is about to be called.
  forgetNode() {
    this.node = null;
    this.rows = { held_out: this.rows.held_out && this.page.view.hasHoldout, page: 0 };
  }

  onSelect(node) {
    const hasMoved = this.node && node !== this.node;
    this.node = node;
    if (hasMoved && this.current === "Rows") this.showRows({ page: 0 });
    this.markSegment(this.panel);
  }

  markSegment(element) {
    for (const own of element.querySelectorAll("tr[data-node]"))
      own.classList.toggle("current", Number(own.dataset.node) === this.node.id);
  }

  segmentsOf({ heading, table, notes: [headline, ...notes], nodes }) {
    const rows = table.rows.map(([id, ...cells]) => [
      button(id, null, { className: "link", ...keyed(`segment ${id}`) }),
      ...cells,
    ]);
    const made = tableOf({ ...table, rows }, "segments");
    for (const [n, own] of [...made.tBodies[0].rows].entries()) {
      Object.assign(own, {
        className: "clickable",
        onclick: () => this.page.viewer.goTo(this.page.nodeWith(nodes[n])),
      });
      own.dataset.node = nodes[n];
    }
    this.markSegment(made);
    return [hint(make("b", {}, `${heading}. `), headline), made, notesOf(notes)];
  }

  chartsOf({ charts }) {
    return make(
      "div",
      { className: "charts" },
      charts.map(({ svg, legend }) => make("figure", { className: "chart" }, svgOf(svg), chartLegend(legend))),
    );
  }

  sizesOf({ svg, legend, plot, sizes }) {
    const { scoreName } = this.page.view,
      reading = make("div", { className: "reading" });
    const wordsOf = ({ text, scores: [training, holdout] }) =>
      [text, `training ${scoreName} ${training}`, holdout && `hold-out ${scoreName} ${holdout}`].filter(Boolean);
    const read = (size) => fill(reading, size && wordsOf(size).map((words) => make("p", {}, words)));
    const current = sizes.find((size) => size.isCurrent);
    const targetOf = (size) =>
      button("", () => size.isCurrent || this.app.edit({ type: "prune", leaves: size.leaves }), {
        ariaLabel: `Prune to ${wordsOf(size).join(", ")}`,
        ariaCurrent: size.isCurrent,
        onpointerenter: () => read(size),
        onfocus: () => read(size),
        ...keyed(`size ${size.leaves}`),
      });
    const style = { left: `${100 * plot.left}%`, right: `${100 - 100 * plot.right}%`, top: `${100 * plot.top}%` };
    const targets = make(
      "div",
      { className: "targets", style, onpointerleave: () => read(current) },
      sizes.map(targetOf),
    );
    read(current);
    if (sizes.length < 2)
      return hint("The tree has one leaf. Grow it, and this tab will show how each smaller tree would score.");
    return make(
      "div",
      { className: "sizes" },
      make("div", { className: "chart" }, svgOf(svg), targets),
      make("div", {}, chartLegend(legend), reading),
    );
  }

  cutoffsOf({ heading, table, notes, cutoffs }) {
    const { cutoff } = this.page.view,
      set = (text) => this.app.edit({ type: "set_cutoff", text });
    const input = make("input", {
      value: cutoff,
      size: 8,
      placeholder: "none",
      ariaLabel: "Cut-off",
      ...keyed("cutoff"),
    });
    const form = formOf(
      () => set(input.value),
      "Flag rows from a probability of",
      input,
      make("button", keyed("set cutoff"), "Set"),
      button("Remove", () => set(""), { disabled: !cutoff }),
    );
    const rows = table.rows.map((cells, n) => [
      button("Use", () => set(cutoffs[n]), { ariaLabel: `Use the cut-off ${cutoffs[n]}`, className: "link" }),
      ...cells,
    ]);
    return [
      row(form, make("b", { className: "hint last" }, heading)),
      tableOf({ header: ["", ...table.header], sides: ["<", ...table.sides], rows }, "cutoffs"),
      notesOf(notes),
    ];
  }

  showRows(changes) {
    const { app, node } = this,
      asked = { ...Object.assign(this.rows, changes), node: node.id },
      { held_out, page } = asked;
    const parts = [[false, "Training rows"], ...(this.page.view.hasHoldout ? [[true, "Hold-out rows"]] : [])];
    app.load(this.panel, { type: "rows_tab", ...asked }, ({ table, count, hasMore, notes }) => [
      row(
        selectOf("Which rows", parts, held_out, (own) => this.showRows({ held_out: own, page: 0 })),
        hint(`at node ${node.id}: ${count}`),
        button("Previous", () => page && this.showRows({ page: page - 1 }), { ariaDisabled: !page }),
        button("Next", () => hasMore && this.showRows({ page: page + 1 }), { ariaDisabled: !hasMore }),
        button("Download CSV", () => app.download({ type: "download_rows", ...asked })),
      ),
      tableOf(table, "cells"),
      notesOf(notes),
    ]);
  }

  showHistory() {
    const { app } = this,
      { history, position, scoreName } = this.page.view;
    const rows = history.map(({ text, leaves, scores }, n) => {
      const go = button(text, () => app.change({ type: "go_to_step", position: n }), {
        className: "link",
        ariaCurrent: n === position,
        ...keyed(`step ${n}`),
      });
      return [String(n), go, leaves, ...scores];
    });
    const table = tableOf(
      { header: ["", "Step", "leaves", `training ${scoreName}`, `hold-out ${scoreName}`], sides: "><>>>", rows },
      "history",
    );
    for (const [n, own] of [...table.tBodies[0].rows].entries())
      own.className = n === position ? "current" : n > position ? "left-out" : "";
    const script = button("Download as a Python script", () => app.download({ type: "download", file: "build.py" }), {
      className: "last",
    });
    refill(this.panel, row(hint("Pick a step to go back or forward to it."), script), table);
    const { offsetTop, offsetHeight } = table.tBodies[0].rows[position],
      bottom = table.offsetTop + offsetTop + offsetHeight;
    this.panel.scrollTop = Math.min(Math.max(this.panel.scrollTop, bottom - this.panel.clientHeight), offsetTop);
  }
}
