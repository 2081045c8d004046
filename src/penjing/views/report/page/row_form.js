// The form that scores one row, and shows its prediction and decision path.

import { make } from "../../viewer/page/elements.js";
import { layOut } from "../../viewer/page/layout.js";
import { tr } from "../../viewer/page/messages.js";
import { percent } from "./format.js";
import { byId, model, nodes, viewer } from "./model.js";
import { outputKind } from "./outputs.js";
import { labelLine, predictionChip, section } from "./parts.js";
import { chooseBranch, encodeField, scoreRow } from "./scoring.js";

const MAX_LEAVES_REVEALED = 8, MAX_STEPS = 40;

// How a row came to take the branch into a node, if the split's own test did not decide it.
function routingNote(node, row) {
  const { routing } = node.parent;
  const { branch, testIndex } = chooseBranch(routing, row);
  const isMissing = Number.isNaN(row[routing.columns[0]]);
  const parts = { share: node.shareText, column: model.columns[routing.columns[testIndex]] };
  if (branch === null) {
    return isMissing ? tr("missing, so {share} of the row", parts) : tr("on no branch, so {share} of the row", parts);
  }
  if (testIndex === null) {
    return isMissing ? tr("missing, and such rows go here") : tr("on no branch, and such rows go here");
  }
  if (testIndex === 0) return null;
  return isMissing ? tr("missing, so by {column}", parts) : tr("on no branch, so by {column}", parts);
}

// What is wrong with a field whose text the browser cannot read.
function complaintAbout({ dataset }) {
  const parts = { column: model.columns[dataset.column] };
  return {
    number: tr("{column} is not a number. Correct it, or clear it.", parts),
    date: tr("{column} is not a date. Correct it, or clear it.", parts),
    datetime: tr("{column} is not a datetime. Correct it, or clear it.", parts),
    time: tr("{column} is not a time. Correct it, or clear it.", parts),
  }[dataset.kind];
}

// The path to a leaf as a numbered list. Of a very long path, only the last steps are listed.
function decisionPath(leaf, row) {
  const steps = [];
  for (let node = leaf; node.parent && steps.length < MAX_STEPS; node = node.parent) {
    const note = routingNote(node, row);
    steps.push(make("li", {}, node.condition, note && make("em", {}, note)));
  }
  return make("ol", { start: leaf.depth - steps.length + 1 }, steps.reverse());
}

function showResult({ rowShares, leaves, outputs, prediction }, row) {
  const [mainLeaf] = leaves, isBlend = leaves.length > 1;
  const answer = isBlend ? outputKind.blendChip(prediction, mainLeaf) : predictionChip(mainLeaf);
  byId("result").replaceChildren(
    make("h2", { id: "answer", data: { answer: prediction, outputs: JSON.stringify(outputs) } }, tr("Prediction"), answer),
    labelLine(mainLeaf),
    outputKind.outputsTable(outputs),
    model.smoothingNote ? make("p", {}, model.smoothingNote) : "",
  );
  const parts = { count: leaves.length, share: percent(rowShares.get(mainLeaf)), id: mainLeaf.id };
  const heading = isBlend
    ? tr("{count} leaves; {share} of the row goes to leaf {id}", parts)
    : tr("The way to leaf {id}", parts);
  byId("steps").append(section(heading, decisionPath(mainLeaf, row)));
}

function highlightPath({ rowShares, leaves }) {
  viewer.rowShares = rowShares;
  // Fold what earlier rows unfolded, unless the whole tree is readable at once.
  if (model.opensWhole) viewer.unfoldAll();
  else viewer.openToFit(viewer.layout.topDown);
  if (layOut(model, viewer.layout.topDown).shown.length < nodes.length) viewer.foldAll();
  viewer.reveal(leaves.slice(0, MAX_LEAVES_REVEALED));
}

function scoreForm({ highlight }) {
  viewer.rowShares = null;
  viewer.redraw();
  byId("steps").replaceChildren();
  const fields = [...byId("fields").querySelectorAll("[data-column]")];
  const invalid = fields.find((field) => field.validity.badInput);
  if (invalid) {
    byId("result").replaceChildren(make("p", { className: "notice" }, complaintAbout(invalid)));
    return;
  }
  const row = model.columns.map(() => NaN);
  for (const field of fields) row[field.dataset.column] = encodeField(field);
  const result = scoreRow(row);
  showResult(result, row);
  if (highlight) highlightPath(result);
}

byId("fields").oninput = () => scoreForm({ highlight: true });
byId("fields").onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => {
  byId("fields").reset();
  scoreForm({ highlight: false });
};
scoreForm({ highlight: false });
