// What differs between trees that output class probabilities and trees that output a number.
// `TaskDrawing.page_fields` in views/task_drawing.py names the kind, and supplies the fields that it reads.

import { chip } from "../../viewer/page/elements.js";
import { measured, percent } from "./format.js";
import { model } from "./model.js";
import { classTable } from "./parts.js";

// Of some classes, the one with the least expected cost, as in tasks/classification.py. A tie goes to the earliest.
function bestClass(candidates, probabilities) {
  const { costs, slack, tolerance } = model;
  if (!costs) {
    const highest = Math.max(...candidates.map((position) => probabilities[position]));
    return candidates.find((position) => probabilities[position] >= highest * (1 - tolerance) - slack);
  }
  const expected = candidates.map((predicted) =>
    probabilities.reduce((sum, probability, actual) => sum + probability * costs[actual][predicted], 0),
  );
  const lowest = Math.min(...expected);
  return candidates[expected.findIndex((cost) => cost <= lowest * (1 + tolerance))];
}

const OUTPUT_KINDS = {
  probabilities: {
    predict(probabilities) {
      const { event, lowestFlagged } = model, classes = [...probabilities.keys()];
      if (lowestFlagged === null) return bestClass(classes, probabilities);
      if (probabilities[event] >= lowestFlagged) return event;
      return bestClass(classes.filter((position) => position !== event), probabilities);
    },
    blendChip: (prediction) => chip(model.classes[prediction].name, model.classes[prediction]),
    outputsTable: (probabilities) =>
      classTable(probabilities.flatMap((share, position) => (share > 0 ? [[position, percent(share), share]] : []))),
    trainingSummary: (node) => classTable(node.classCounts),
  },
  number: {
    predict: ([number]) => number,
    blendChip: (prediction, mainLeaf) => chip(measured(prediction, model.scale), mainLeaf),
    outputsTable: () => "",
    trainingSummary: (node) => node.summary,
  },
};

// `predict` and `blendChip` are for a row that is shared among several leaves. A single leaf has its own prediction.
export const outputKind = OUTPUT_KINDS[model.outputKind];
