// The panel beside the tree that describes the selected node, and the tabs that switch between it and the row form.

import { fill, make, meter } from "../../viewer/page/elements.js";
import { tr } from "../../viewer/page/messages.js";
import { byId, model, nodes, viewer } from "./model.js";
import { outputKind } from "./outputs.js";
import { labelLine, predictionChip, section, tableRow } from "./parts.js";

function showTab(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.ariaSelected = !panel.hidden;
  }
}

function rivalsSection(node) {
  const best = Math.max(...node.rivals.map((rival) => rival.score)) || 1;
  const rows = node.rivals.map(({ split, score, scoreText, note }) =>
    tableRow([[split, note && make("em", {}, note)], meter(score / best, "var(--accent)"), scoreText]),
  );
  const table = make("table", { className: "shares", id: "rivals" }, rows);
  const heading = tr("Rival splits, by {criterion}", { criterion: node.criterion });
  return section(heading, table, node.reason && make("p", {}, node.reason));
}

function branchesSection(node) {
  const items = node.children.map((child) =>
    make("li", {}, make("button", { className: "link", onclick: () => viewer.goTo(child) }, child.fullCondition)),
  );
  return section(tr("Branches"), make("ul", {}, items));
}

function tableSection(node) {
  const { rows, fit } = node.onTable;
  const parts = { name: model.tableFitName, value: fit }, isByLeaves = node.routing && !node.headline;
  const line = isByLeaves ? tr("{name}, by the leaves below: {value}", parts) : tr("{name}: {value}", parts);
  return section(tr("In the table: {rows}", { rows }), fit && line);
}

function showNode(node) {
  const parts = [
    make("h2", {}, node.routing ? tr("Node {id}", { id: node.id }) : tr("Leaf {id}", { id: node.id }), predictionChip(node)),
    labelLine(node),
    node.kind === "forced" && make("p", { className: "notice" }, tr("This split was chosen by hand.")),
    section(tr("Rule"), make("p", { className: "rule" }, node.rule)),
    section(tr("In training: {rows}", { rows: node.rows }), outputKind.trainingSummary(node)),
    node.onTable && tableSection(node),
    node.routing && rivalsSection(node),
    node.routing && branchesSection(node),
  ];
  fill(byId("node"), parts);
  showTab("node");
}

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
viewer.onSelect = showNode;
viewer.select(nodes[0]);
