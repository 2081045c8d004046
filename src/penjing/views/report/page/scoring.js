// Read and score one row as `predict` does, from the rules and routings that views/report/page_routing.py wrote.
// A row is an array with an encoded value for each column, and NaN for a missing one.

import { model, nodes } from "./model.js";
import { outputKind } from "./outputs.js";

// The encoded value of one of the form's fields, by the rules of tables/cell_rules.py.
export function encodeField(field) {
  if (field.type === "select-one") return field.value === "" ? NaN : Number(field.value);
  const { missingTexts, missingNumbers, microsecondsPerUnit } = model.fieldRules[field.dataset.column];
  if (missingTexts.includes(field.value)) return NaN;
  // The browser gives dates and times in milliseconds.
  if (microsecondsPerUnit) return field.valueAsNumber * 1000 / microsecondsPerUnit;
  return missingNumbers.includes(field.valueAsNumber) ? NaN : field.valueAsNumber;
}

// Whether a row meets a condition. Comparisons are false for a missing value.
function holds([operator, ...operands], row) {
  const value = row[operands[0]];
  switch (operator) {
    case "<": return value < Number(operands[1]);
    case "<=": return value <= Number(operands[1]);
    case ">": return value > Number(operands[1]);
    case ">=": return value >= Number(operands[1]);
    case "in": return operands[1].includes(value);
    case "missing": return Number.isNaN(value);
    case "not": return !holds(operands[0], row);
    case "and": return operands.every((part) => holds(part, row));
    case "or": return operands.some((part) => holds(part, row));
  }
}

// The branch that a row takes, or null if it is shared among them all. `testIndex` is 0 if the split decided, higher
// if a surrogate did, and null if no test did.
export function chooseBranch(routing, row) {
  for (const [testIndex, conditions] of routing.tests.entries()) {
    const branch = conditions.findIndex((condition) => condition && holds(condition, row));
    if (branch >= 0) return { branch, testIndex };
  }
  return { branch: routing.fallback, testIndex: null };
}

// A map from each node that a row reaches, in preorder, to the share of the row that reaches it.
function routeRow(row) {
  const rowShares = new Map();
  const stack = [[nodes[0], 1]];
  while (stack.length) {
    const [node, share] = stack.pop();
    rowShares.set(node, share);
    if (!node.routing) continue;
    const { branch } = chooseBranch(node.routing, row);
    if (branch !== null) {
      stack.push([node.children[branch], share]);
      continue;
    }
    for (let b = node.children.length - 1; b >= 0; b--) {
      if (node.routing.shares[b] > 0) stack.push([node.children[b], share * node.routing.shares[b]]);
    }
  }
  return rowShares;
}

// A row's outputs and prediction, and the leaves that it reaches, the one that `apply` gives first.
export function scoreRow(row) {
  const rowShares = routeRow(row);
  const leaves = [...rowShares.keys()].filter((node) => !node.routing);
  const outputs = leaves[0].outputs.map((_, k) =>
    leaves.reduce((sum, leaf) => sum + rowShares.get(leaf) * leaf.outputs[k], 0),
  );
  const prediction = leaves.length === 1 ? leaves[0].prediction : outputKind.predict(outputs);
  const byShare = leaves.toSorted((a, b) => rowShares.get(b) - rowShares.get(a));
  // Of the leaves whose shares tie, the earliest comes first.
  const mainLeaf = leaves.find((leaf) => rowShares.get(leaf) >= rowShares.get(byShare[0]) * (1 - model.tolerance));
  return { rowShares, outputs, prediction, leaves: [...new Set([mainLeaf, ...byShare])] };
}
