// The small parts that several of the report's sections are made of.

import { chip, make, meter, swatch } from "../../viewer/page/elements.js";
import { tr, trc } from "../../viewer/page/messages.js";
import { model } from "./model.js";

const MAX_CLASSES_LISTED = 4;

export const predictionChip = (node) => chip(node.predictionText, node);
export const labelLine = ({ labelText }) =>
  labelText ? make("p", { className: "label" }, trc("before a node's label", "Label: "), make("b", {}, labelText)) : "";
export const tableRow = (cells) => make("tr", {}, cells.map((cell) => make("td", {}, cell)));
export const section = (heading, ...content) => make("section", {}, make("h3", {}, heading), ...content);

// A table of classes, largest share first. Each entry is [class position, text, share]. A long table is collapsed.
export function classTable(entries) {
  const rows = entries.toSorted((a, b) => b[2] - a[2]).map(([position, text, share]) => {
    const { name, colour } = model.classes[position];
    return tableRow([[swatch(colour), name], meter(share, colour), text]);
  });
  const table = (some) => make("table", { className: "shares" }, some);
  const rest = rows.length > MAX_CLASSES_LISTED + 1 ? rows.splice(MAX_CLASSES_LISTED) : [];
  const summary = make("summary", {}, tr("{count} more classes", { count: rest.length }));
  const more = rest.length > 0 && make("details", {}, summary, table(rest));
  return make("div", {}, table(rows), more);
}
