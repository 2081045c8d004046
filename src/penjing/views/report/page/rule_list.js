// The table of rules below the tree, with its filters.

import { make } from "../../viewer/page/elements.js";
import { tr } from "../../viewer/page/messages.js";
import { byId, nodes, viewer } from "./model.js";
import { predictionChip, tableRow } from "./parts.js";

const RULES_AT_FIRST = 15;

function ruleRow(leaf) {
  const onclick = () => {
    viewer.goTo(leaf);
    byId("tree").scrollIntoView();
  };
  const link = make("button", { className: "link", onclick }, String(leaf.id));
  const forced = leaf.belowForcedSplit && make("em", {}, tr("has a split chosen by hand"));
  const onTable = leaf.onTable ? [leaf.onTable.rows, ...(byId("scores") ? [leaf.onTable.fit] : [])] : [];
  const label = leaf.labelText && make("em", {}, leaf.labelText);
  return tableRow([link, [leaf.rule, forced], [predictionChip(leaf), label], leaf.rows, leaf.fit, ...onTable]);
}

function listRules(limit = RULES_AT_FIRST) {
  const wantedClass = byId("rule-answer")?.value, search = byId("rule-words").value.toLowerCase();
  const leaves = nodes
    .filter((node) => !node.routing && (!wantedClass || node.prediction === Number(wantedClass)))
    .filter((leaf) => leaf.rule.toLowerCase().includes(search))
    .sort((a, b) => b.weight - a.weight);
  byId("rule-list").replaceChildren(...leaves.slice(0, limit).map(ruleRow));
  Object.assign(byId("more-rules"), {
    hidden: leaves.length <= limit,
    textContent: tr("Show more ({count:,} left)", { count: leaves.length - limit }),
    onclick: () => listRules(4 * limit),
  });
}

byId("rule-filters").oninput = () => listRules();
listRules();
