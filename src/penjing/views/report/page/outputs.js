// What differs between trees that output class probabilities and trees that output a number.
// `TaskDrawing.page_fields` in views/task_drawing.py names the kind, and supplies the fields that it reads.

const OUTPUT_KINDS = {
  probabilities: {
    // The class with the least expected cost, as in tasks/classification.py. A tie goes to the earliest class.
    predict(probabilities) {
      const { costs, slack, tolerance } = model;
      if (!costs) {
        const highest = Math.max(...probabilities);
        return probabilities.findIndex((probability) => probability >= highest * (1 - tolerance) - slack);
      }
      const expected = probabilities.map((_, predicted) =>
        probabilities.reduce((sum, probability, actual) => sum + probability * costs[actual][predicted], 0),
      );
      const lowest = Math.min(...expected);
      return expected.findIndex((cost) => cost <= lowest * (1 + tolerance));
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
    trainingSummary: (node) => node.fit && `${model.smoothingNote ? "RMSE" : "Standard deviation"} ${node.fit}`,
  },
};

// `predict` and `blendChip` are for a row that is shared among several leaves. A single leaf has its own prediction.
const outputKind = OUTPUT_KINDS[model.outputKind];
