// The tabs below the tree. Pressing the open one again closes it, which gives the tree more room.

import { fill, make, swatch } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";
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

  // Each tab's name, and the function that fills its panel.
  get tabs() {
    const ask = (type, render) => () => this.app.load(this.panel, { type }, (view) => render.call(this, view));
    return {
      segments: { name: tr("Segments"), show: ask("segments_tab", this.segmentsOf) },
      gains: { name: trc("tab", "Gains"), show: ask("gains_tab", this.chartsOf) },
      size: { name: trc("tab", "Size"), show: ask("size_tab", this.sizesOf) },
      ...(this.page.view.hasEvent && { cutoff: { name: tr("Cut-off"), show: ask("cutoffs_tab", this.cutoffsOf) } }),
      rows: { name: trc("tab", "Rows"), show: () => this.showRows() },
      history: { name: trc("tab", "History"), show: () => this.showHistory() },
    };
  }

  open(id) {
    this.current = id;
    fill(this.panel);
    this.show();
  }

  show() {
    const { tabs, element } = this,
      ids = Object.keys(tabs);
    if (!(this.current in tabs)) this.current = null;
    const tabOf = (id, n) => {
      const isOpen = id === this.current,
        tabIndex = isOpen || (!this.current && !n) ? 0 : -1;
      const onkeydown = ({ key }) => focusOn(this.list, ids[n + { ArrowLeft: -1, ArrowRight: 1 }[key]]);
      return button(tabs[id].name, () => this.open(isOpen ? null : id), {
        role: "tab",
        ariaSelected: isOpen,
        tabIndex,
        onkeydown,
        ...keyed(id),
      });
    };
    const resize = () => {
      element.classList.toggle("tall");
      this.show();
    };
    const size = element.classList.contains("tall") ? trc("button", "Smaller") : trc("button", "Larger");
    const tools = this.current && [
      button(size, resize, { className: "link last", ...keyed("resize") }),
      button(tr("Hide"), () => this.open(null), { className: "link" }),
    ];
    refill(this.list, make("div", { role: "tablist" }, ids.map(tabOf)), tools);
    Object.assign(this.panel, { hidden: !this.current, ariaLabel: tabs[this.current]?.name });
    this.app.forget(this.panel);
    tabs[this.current]?.show();
  }

  // The tree has changed, and `show` is about to be called.
  forgetNode() {
    this.node = null;
    this.rows = { held_out: this.rows.held_out && this.page.view.hasHoldout, page: 0 };
  }

  onSelect(node) {
    const hasMoved = this.node && node !== this.node;
    this.node = node;
    if (hasMoved && this.current === "rows") this.showRows({ page: 0 });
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
    return [
      hint(make("b", {}, trc("a heading that starts a paragraph", "{heading}. ", { heading })), headline),
      made,
      notesOf(notes),
    ];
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
      [
        text,
        tr("training {score} {value}", { score: scoreName, value: training }),
        holdout && tr("hold-out {score} {value}", { score: scoreName, value: holdout }),
      ].filter(Boolean);
    const listOf = (size) => wordsOf(size).join(trc("between the items of a list", ", "));
    const read = (size) => fill(reading, size && wordsOf(size).map((words) => make("p", {}, words)));
    const current = sizes.find((size) => size.isCurrent);
    const targetOf = (size) =>
      button("", () => size.isCurrent || this.app.edit({ type: "prune", leaves: size.leaves }), {
        ariaLabel: tr("Prune to {size}", { size: listOf(size) }),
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
      return hint(tr("The tree has one leaf. Grow it, and this tab will show how each smaller tree would score."));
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
      placeholder: trc("no cut-off", "none"),
      ariaLabel: tr("Cut-off"),
      ...keyed("cutoff"),
    });
    const form = formOf(
      () => set(input.value),
      tr("Flag rows from a probability of"),
      input,
      make("button", keyed("set cutoff"), trc("button", "Set")),
      button(tr("Remove"), () => set(""), { disabled: !cutoff }),
    );
    const rows = table.rows.map((cells, n) => [
      button(trc("button", "Use"), () => set(cutoffs[n]), {
        ariaLabel: tr("Use the cut-off {cutoff}", { cutoff: cutoffs[n] }),
        className: "link",
      }),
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
    const parts = [[false, tr("Training rows")], ...(this.page.view.hasHoldout ? [[true, tr("Hold-out rows")]] : [])];
    app.load(this.panel, { type: "rows_tab", ...asked }, ({ table, count, hasMore, notes }) => [
      row(
        selectOf(tr("Which rows"), parts, held_out, (own) => this.showRows({ held_out: own, page: 0 })),
        hint(tr("at node {id}: {rows}", { id: node.id, rows: count })),
        button(trc("page", "Previous"), () => page && this.showRows({ page: page - 1 }), { ariaDisabled: !page }),
        button(trc("page", "Next"), () => hasMore && this.showRows({ page: page + 1 }), { ariaDisabled: !hasMore }),
        button(tr("Download CSV"), () => app.download({ type: "download_rows", ...asked })),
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
    const score = { score: scoreName },
      header = ["", tr("Step"), tr("leaves"), tr("training {score}", score), tr("hold-out {score}", score)];
    const table = tableOf({ header, sides: "><>>>", rows }, "history");
    for (const [n, own] of [...table.tBodies[0].rows].entries())
      own.className = n === position ? "current" : n > position ? "left-out" : "";
    const script = button(
      tr("Download as a Python script"),
      () => app.download({ type: "download", file: "build.py" }),
      {
        className: "last",
      },
    );
    refill(this.panel, row(hint(tr("Pick a step to go back or forward to it.")), script), table);
    const { offsetTop, offsetHeight } = table.tBodies[0].rows[position],
      bottom = table.offsetTop + offsetTop + offsetHeight;
    this.panel.scrollTop = Math.min(Math.max(this.panel.scrollTop, bottom - this.panel.clientHeight), offsetTop);
  }
}
