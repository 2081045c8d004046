// Build the page's elements.

const MAX_CLASSES_LISTED = 4;
const byId = (id) => document.getElementById(id);

// Make an element. Strings become text nodes, so a name from the user's table can never become markup.
function make(tag, { style, data, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  Object.assign(element.dataset, data);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const swatch = (colour) => make("i", { className: "swatch", style: { background: colour } });
const chip = (text, { colour, textColour }) =>
  make("span", { className: "chip", style: { background: colour, color: textColour } }, text);
const predictionChip = (node) => chip(node.predictionText, node);
const labelLine = (node) => (node.labelText ? make("p", { className: "label" }, "Label: ", make("b", {}, node.labelText)) : "");
const tableRow = (cells) => make("tr", {}, cells.map((cell) => make("td", {}, cell)));
const section = (heading, ...content) => make("section", {}, make("h3", {}, heading), ...content);

function meter(share, colour) {
  return make("span", { className: "meter" }, make("i", { style: { width: `${100 * share}%`, background: colour } }));
}

// A table of classes, largest share first. Each entry is [class position, text, share]. A long table is collapsed.
function classTable(entries) {
  const rows = entries.toSorted((a, b) => b[2] - a[2]).map(([position, text, share]) => {
    const { name, colour } = model.classes[position];
    return tableRow([[swatch(colour), name], meter(share, colour), text]);
  });
  const table = (some) => make("table", { className: "shares" }, some);
  const rest = rows.length > MAX_CLASSES_LISTED + 1 ? rows.splice(MAX_CLASSES_LISTED) : [];
  const more = rest.length > 0 && make("details", {}, make("summary", {}, `${rest.length} more classes`), table(rest));
  return make("div", {}, table(rows), more);
}
