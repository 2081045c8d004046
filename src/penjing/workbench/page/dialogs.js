// The dialogs for ordering a category's levels, for growing a branch, and for downloading.

import { make } from "../../views/viewer/page/elements.js";
import { button, field, formOf, hint, row, selectOf } from "./parts.js";

const ALGORITHM_NOTES = {
  auto: "Searches for a small tree that holds up on new rows, and picks its size by itself.",
  id3: "A branch for each level, by information gain. It does not prune, so set a limit.",
  c45: "A branch for each level, by gain ratio. It does not prune, so set a limit.",
  cart: "Two-way splits. It does not prune, so set a limit.",
  j48: "C4.5 as Weka grows and prunes it.",
  rpart: "CART as R's rpart grows and prunes it.",
  chaid: "Merges levels and bands that do not differ, and makes only significant splits.",
};

export function openOrder(app, column, { name, order }) {
  const levels = make("textarea", {
    defaultValue: order.join("\n"),
    rows: Math.min(order.length + 1, 14),
    ariaLabel: "Levels",
  });
  const set = () => {
    close();
    app.change({ type: "choose_order", column, levels: levels.value.split("\n") });
  };
  const buttons = row(
    button("Cancel", () => close(), { className: "last" }),
    make("button", { className: "primary" }, "Set"),
  );
  const close = app.dialog(
    "Order",
    formOf(
      set,
      make("h2", {}, `The order of ${name}`),
      "Put one level on each line, from the lowest to the highest.",
      levels,
      buttons,
    ),
  );
}

// `chosen` has the algorithm and the limits, and keeps them for the next time.
export function openGrowing(app, view, node, chosen, hasSplitsByHand) {
  if (!view.algorithms.includes(chosen.algorithm)) chosen.algorithm = view.algorithms[0];
  const about = hint(ALGORITHM_NOTES[chosen.algorithm]);
  const onChoose = (name) => (about.textContent = ALGORITHM_NOTES[(chosen.algorithm = name)]);
  const limitOf = ({ name, label, help }) => {
    const oninput = ({ target }) => (chosen.limits[name] = target.value);
    return field(
      label,
      make("input", { value: chosen.limits[name] ?? "", inputMode: "numeric", placeholder: "automatic", oninput }),
      help,
    );
  };
  const grow = () => {
    close();
    app.edit({ type: "grow", node: node.id, ...chosen });
  };
  const form = formOf(
    grow,
    make("h2", {}, node.parent ? `Grow the branch below node ${node.id}` : "Grow the whole tree"),
    field(
      "Algorithm",
      selectOf(
        "Algorithm",
        view.algorithms.map((name) => [name, name]),
        chosen.algorithm,
        onChoose,
      ),
    ),
    about,
    view.limits.map(limitOf),
    hint(
      "The depth and the leaves are those of the whole tree. ",
      hasSplitsByHand && "Splits that you made by hand are kept; collapse the node first to drop them.",
    ),
    row(
      button("Cancel", () => close(), { className: "last" }),
      make("button", { className: "primary" }, "Grow"),
    ),
  );
  const close = app.dialog("Grow", form);
}

export function openDownloads(app, view) {
  const groupOf = ({ heading, files }) => [
    make("h3", {}, heading),
    row(
      files.map(({ file, text }) =>
        button(text, () => app.download({ type: "download", file }), { data: { key: file, file } }),
      ),
    ),
  ];
  const content = [
    make("h2", {}, "Download"),
    make("div", { className: "downloads" }, view.downloads.map(groupOf)),
    row(button("Close", () => close(), { className: "last" })),
  ];
  const close = app.dialog("Download", content);
}
