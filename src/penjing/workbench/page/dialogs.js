// The dialogs for ordering a category's levels, for growing a branch, and for downloading.

import { make } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";
import { button, field, formOf, hint, row, selectOf, sentences } from "./parts.js";

export function openOrder(app, column, { name, order }) {
  const levels = make("textarea", {
    value: order.join("\n"),
    rows: Math.min(order.length + 1, 14),
    ariaLabel: tr("Levels"),
  });
  const set = () => {
    close();
    app.change({ type: "choose_order", column, levels: levels.value.split("\n") });
  };
  const buttons = row(
    button(tr("Cancel"), () => close(), { className: "last" }),
    make("button", { className: "primary" }, trc("button", "Set")),
  );
  const close = app.dialog(
    tr("Order"),
    formOf(
      set,
      make("h2", {}, tr("The order of {column}", { column: name })),
      tr("Put one level on each line, from the lowest to the highest."),
      levels,
      buttons,
    ),
  );
}

// `chosen` has the algorithm and the limits, and keeps them for the next time.
export function openGrowing(app, view, node, chosen, hasSplitsByHand) {
  const names = Object.keys(view.algorithms);
  if (!names.includes(chosen.algorithm)) chosen.algorithm = names[0];
  const about = hint(view.algorithms[chosen.algorithm]);
  const onChoose = (name) => (about.textContent = view.algorithms[(chosen.algorithm = name)]);
  const limitOf = ({ name, label, help }) => {
    const oninput = ({ target }) => (chosen.limits[name] = target.value);
    return field(
      label,
      make("input", { value: chosen.limits[name] ?? "", inputMode: "numeric", placeholder: tr("automatic"), oninput }),
      help,
    );
  };
  const grow = () => {
    close();
    app.edit({ type: "grow", node: node.id, ...chosen });
  };
  const form = formOf(
    grow,
    make("h2", {}, node.parent ? tr("Grow the branch below node {id}", { id: node.id }) : tr("Grow the whole tree")),
    field(
      tr("Algorithm"),
      selectOf(
        tr("Algorithm"),
        names.map((name) => [name, name]),
        chosen.algorithm,
        onChoose,
      ),
    ),
    about,
    view.limits.map(limitOf),
    hint(
      sentences(
        tr("The depth and the leaves are those of the whole tree."),
        hasSplitsByHand && tr("Splits that you made by hand are kept; collapse the node first to drop them."),
      ),
    ),
    row(
      button(tr("Cancel"), () => close(), { className: "last" }),
      make("button", { className: "primary" }, tr("Grow")),
    ),
  );
  const close = app.dialog(tr("Grow"), form);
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
    make("h2", {}, tr("Download")),
    make("div", { className: "downloads" }, view.downloads.map(groupOf)),
    row(button(tr("Close"), () => close(), { className: "last" })),
  ];
  const close = app.dialog(tr("Download"), content);
}
