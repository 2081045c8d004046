// Edit the cuts of a number, a date or an ordered category: drag them on a histogram, type them, add and remove them.

import { fill, make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { branchMark } from "./group_editor.js";
import { button, focusOn, keyed, refill, row, svgOf } from "./parts.js";

const percentage = (share) => `${100 * share}%`;
const STOPS_PER_PAGE = 10,
  MIN_WIDTH_FOR_MARK = 0.05;

function barOf(bar, measure) {
  const style = {
    left: percentage(bar.start),
    width: percentage(bar.end - bar.start),
    "--size": percentage(bar.size),
    "--height": percentage(bar.height),
  };
  const figureOf = (name, value) => tr("{name}: {value}", { name, value });
  const title = [bar.text, figureOf(tr("rows"), bar.rows), figureOf(measure, bar.value)].join("\n");
  return make(
    "div",
    { className: `bin ${bar.isSmall ? "small" : ""} ${bar.beyond}`, style, title },
    make("i"),
    make("b"),
  );
}

// The line joins only the bins that have enough rows for their rate to mean something.
function lineOf(bars) {
  const points = bars.filter((bar) => !bar.isSmall).map((bar) => `${(bar.start + bar.end) / 2},${1 - bar.height}`);
  const line = { tag: "polyline", attributes: { points: points.join(" ") } };
  return svgOf({ tag: "svg", attributes: { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, children: [line] });
}

export class BandEditor {
  // Each cut's text and its place from 0 to 1. A cut that was typed has no place until the preview gives it one.
  cuts = [];
  #dragged = null;

  constructor(editor) {
    const { histogram, measure } = editor.view,
      [low, high] = histogram.scale;
    Object.assign(this, { editor, stops: histogram.stops });
    this.handles = make("div", { className: "handles" });
    this.marks = make("div", { className: "marks" });
    this.fields = make("div", { className: "row cuts" });
    const bins = make(
      "div",
      { className: "bins" },
      histogram.bars.map((bar) => barOf(bar, measure)),
      lineOf(histogram.bars),
    );
    bins.onclick = (event) => this.add(this.stopNear(this.placeOf(event)));
    this.plot = make("div", { className: "plot" }, bins, this.marks, this.handles);
    const ticks = histogram.ticks.map(({ at, text }) => make("span", { style: { left: percentage(at) } }, text));
    this.element = make(
      "div",
      { className: "bands" },
      row(
        make("span", { className: "key rows" }, tr("rows")),
        make("span", { className: "key rate" }, measure),
        make("span", { className: "hint last" }, tr("Drag a cut, or click to add one.")),
      ),
      make(
        "div",
        { className: "histogram" },
        this.plot,
        make("div", { className: "scale" }, make("span", {}, high), make("span", {}, low)),
        make("div", { className: "ticks" }, ticks),
      ),
      this.fields,
    );
  }

  get nBranches() {
    return this.cuts.length + 1;
  }

  placeOf(event) {
    const { left, width } = this.plot.getBoundingClientRect();
    return (event.clientX - left) / width;
  }

  stopNear(at, stops = this.stops) {
    return stops.reduce((best, stop) => (Math.abs(stop.at - at) < Math.abs(best.at - at) ? stop : best), stops[0]);
  }

  // Take the cuts from the editor's form.
  show() {
    this.cuts = this.editor.form.cuts.map((text) => ({ text, at: null }));
    this.draw();
  }

  // Take the cuts as Python read them: in order, each once, and with their places.
  settle(cuts) {
    if (this.#dragged) return;
    const isSame = cuts.length === this.cuts.length && cuts.every((cut, n) => cut.text === this.cuts[n].text);
    if (isSame) {
      for (const [n, cut] of cuts.entries()) this.cuts[n].at = cut.at;
      return this.place();
    }
    this.cuts = cuts;
    this.editor.form.cuts = cuts.map((cut) => cut.text);
    this.draw();
  }

  changed() {
    this.editor.form.cuts = this.cuts.map((cut) => cut.text);
    this.editor.changed();
  }

  add(stop) {
    if (!stop || this.cuts.some((cut) => cut.text === stop.text)) return;
    const band = this.cuts.filter((cut) => cut.at < stop.at).length,
      { form } = this.editor;
    this.cuts.splice(band, 0, { ...stop });
    if (Number.isInteger(form.missing) && form.missing > band) form.missing++;
    this.draw();
    this.changed();
    return band;
  }

  // Add a cut in the middle of the widest band, ready to be typed over.
  addAnywhere() {
    const ends = [0, ...this.cuts.map((cut) => cut.at ?? 0), 1],
      widths = ends.slice(1).map((end, n) => end - ends[n]);
    const widest = widths.indexOf(Math.max(...widths)),
      free = this.stops.filter((stop) => !this.cuts.some((cut) => cut.text === stop.text));
    const band = this.add(this.stopNear(ends[widest] + widths[widest] / 2, free));
    this.cuts[band]?.input.focus();
    this.cuts[band]?.input.select();
  }

  remove(cut) {
    const band = this.cuts.indexOf(cut),
      { form } = this.editor;
    this.cuts.splice(band, 1);
    if (Number.isInteger(form.missing) && form.missing > band) form.missing--;
    this.draw();
    focusOn(this.element, "add cut");
    this.changed();
  }

  // The stops that a cut can move to without meeting its neighbours.
  stopsFor(cut) {
    const n = this.cuts.indexOf(cut),
      [before, after] = [this.cuts[n - 1]?.at ?? -1, this.cuts[n + 1]?.at ?? 2];
    return this.stops.filter((stop) => stop.at > before && stop.at < after);
  }

  move(cut, stop) {
    if (!stop || stop.text === cut.text) return;
    Object.assign(cut, stop);
    cut.input.value = stop.text;
    this.place();
    this.changed();
  }

  handleOf(cut, n) {
    const handle = make("div", {
      className: "handle",
      role: "slider",
      tabIndex: 0,
      ariaLabel: tr("Move cut {number}", { number: n + 1 }),
      ariaValueMin: 0,
      ariaValueMax: 1,
      ...keyed(`handle ${n}`),
    });
    handle.onpointerdown = (event) => {
      handle.setPointerCapture(event.pointerId);
      this.#dragged = cut;
    };
    handle.onpointermove = (event) =>
      this.#dragged === cut && this.move(cut, this.stopNear(this.placeOf(event), this.stopsFor(cut)));
    handle.onlostpointercapture = () => (this.#dragged = null);
    handle.onkeydown = (event) => {
      const by = {
        ArrowLeft: -1,
        ArrowDown: -1,
        ArrowRight: 1,
        ArrowUp: 1,
        PageDown: -STOPS_PER_PAGE,
        PageUp: STOPS_PER_PAGE,
      }[event.key];
      if (event.key === "Delete" || event.key === "Backspace") this.remove(cut);
      if (!by) return;
      event.preventDefault();
      const ahead = this.stopsFor(cut).filter((stop) => (stop.at - cut.at) * by > 0);
      this.move(cut, by > 0 ? ahead.slice(0, by).at(-1) : ahead.slice(by)[0]);
    };
    return handle;
  }

  inputOf(cut, n) {
    const onchange = ({ target }) => {
      cut.text = target.value;
      this.changed();
    };
    const size = Math.min(Math.max(cut.text.length, this.stops[0]?.text.length ?? 0, 5), 20);
    return make("input", {
      value: cut.text,
      size,
      ariaLabel: tr("Cut {number}", { number: n + 1 }),
      onchange,
      ...keyed(`cut ${n}`),
    });
  }

  draw() {
    for (const [n, cut] of this.cuts.entries())
      Object.assign(cut, { handle: this.handleOf(cut, n), input: this.inputOf(cut, n) });
    const fieldOf = (cut, n) =>
      make(
        "span",
        { className: "joined" },
        cut.input,
        button("×", () => this.remove(cut), { ariaLabel: tr("Remove cut {number}", { number: n + 1 }) }),
      );
    refill(
      this.handles,
      this.cuts.map((cut) => cut.handle),
    );
    refill(
      this.fields,
      this.cuts.map(fieldOf),
      button(tr("Add a cut"), () => this.addAnywhere(), { disabled: !this.stops.length, ...keyed("add cut") }),
    );
    this.place();
  }

  place() {
    for (const { handle, at, text } of this.cuts) {
      Object.assign(handle, { hidden: at === null, ariaValueNow: at, ariaValueText: text, title: text });
      handle.style.left = percentage(at);
    }
    const ends = [0, ...this.cuts.map((cut) => cut.at), 1];
    const markOf = (end, band) =>
      end - ends[band] > MIN_WIDTH_FOR_MARK &&
      make("span", { style: { left: percentage((ends[band] + end) / 2) } }, branchMark(band));
    fill(this.marks, !ends.includes(null) && ends.slice(1).map(markOf));
  }
}
