// The tree that draw/report.py wrote into the page, and the one way that its text reaches the screen.

const MOST_CLASSES = 4;
const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const nodes = model.nodes;
for (const node of nodes) {
  node.children = [];
  node.parent = nodes[node.parent];
  node.parent?.children.push(node);
  node.depth = node.parent ? node.parent.depth + 1 : 0;
}

// An element. Strings become text nodes, so a name from the table can never become markup.
function make(tag, { style, data, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  Object.assign(element.dataset, data);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const swatch = (colour) => make("i", { className: "swatch", style: { background: colour } });
const chip = (text, colour, ink) => make("span", { className: "chip", style: { background: colour, color: ink } }, text);
const answerOf = (node) => chip(node.says, node.colour, node.ink);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const line = (cells, tag = "td") => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));

function meter(share, colour) {
  return make("span", { className: "meter" }, make("i", { style: { width: `${100 * share}%`, background: colour } }));
}

// A table of [class, text, share], largest first. Of many classes, the smaller ones are a click away.
function classTable(entries) {
  const lines = entries.toSorted((a, b) => b[2] - a[2]).map(([k, text, share]) => {
    const { name, colour } = model.classes[k];
    return line([[swatch(colour), name], meter(share, colour), text]);
  });
  const table = (some) => make("table", { className: "shares" }, some);
  const rest = lines.length > MOST_CLASSES + 1 ? lines.splice(MOST_CLASSES) : [];
  const more = rest.length > 0 && make("details", {}, make("summary", {}, `${rest.length} more classes`), table(rest));
  return make("div", {}, table(lines), more);
}
