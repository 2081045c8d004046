// The small parts that the workbench's pages are made of.

import { chip, fill, make } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";

// An element with a `key` keeps the keyboard's focus when `refill` replaces it with another that has the same key.
export const keyed = (key) => ({ data: { key } });

export function refill(element, ...children) {
  const focused = element.getRootNode().activeElement,
    key = element.contains(focused) && focused.dataset.key;
  const { scrollTop } = element;
  fill(element, ...children).scrollTop = scrollTop;
  if (key) focusOn(element, key);
}

export function focusOn(element, key) {
  [...element.querySelectorAll("[data-key]")].find((own) => own.dataset.key === key)?.focus({ preventScroll: true });
}

export const button = (text, onclick, properties) =>
  make("button", { type: "button", onclick, ...keyed(properties?.ariaLabel ?? text), ...properties }, text);
export const hint = (...text) => make("p", { className: "hint" }, ...text);
export const sentences = (...texts) =>
  texts
    .filter(Boolean)
    .reduce((first, second) => (first ? trc("two sentences", "{first} {second}", { first, second }) : second), "");
export const notice = (text, kind = "warning") => make("p", { className: `notice ${kind}` }, text);
export const row = (...children) => make("div", { className: "row" }, ...children);
export const field = (name, control, title = "") =>
  make("label", { className: "field", title }, make("span", {}, name), control);
export const cell = (content, className = "") => make("td", { className }, content);

// A form that calls `onSubmit` when its button or Enter is pressed, and never leaves the page.
export function formOf(onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return make("form", { onsubmit }, ...children);
}

// A drop-down list. Each choice is [value, text], and a value may be of any type.
export function selectOf(ariaLabel, choices, current, onChoose, key = ariaLabel) {
  const options = choices.map(([value, text]) => make("option", { selected: value === current }, text));
  const onchange = (event) => onChoose(choices[event.target.selectedIndex][0]);
  return make("select", { ariaLabel, onchange, ...keyed(key) }, options);
}

// A table. `sides` has ">" for each column of figures. A row is an element, or a list of its cells' contents.
export function tableOf({ header, sides, rows }, className = "") {
  const sideOf = (column) => (sides[column] === ">" ? "figure" : "");
  const contentOf = (own) => (own?.colour ? chip(own.text, own) : own);
  const rowOf = (own) =>
    own instanceof Element
      ? own
      : make(
          "tr",
          {},
          own.map((one, j) => cell(contentOf(one), sideOf(j))),
        );
  const head = make(
    "thead",
    {},
    make(
      "tr",
      {},
      header.map((name, j) => make("th", { className: sideOf(j) }, name)),
    ),
  );
  return make("table", { className }, head, make("tbody", {}, rows.map(rowOf)));
}

// Make an SVG element from the plain values that tabs.py writes.
export function svgOf({ tag, attributes = {}, text, children = [] }) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, text, children.map(svgOf));
}

// What is under way, a bar, and a button that cancels it.
export function progressOf(onCancel) {
  const words = make("span", {}, tr("Working…")),
    bar = make("progress", { ariaLabel: tr("Progress") });
  const update = ({ activity, done }) => {
    if (activity) words.textContent = `${activity[0].toUpperCase()}${activity.slice(1)}…`;
    if (done) bar.value = done;
    else bar.removeAttribute("value");
  };
  return { element: make("div", { className: "progress" }, words, bar, button(tr("Cancel"), onCancel)), update };
}
