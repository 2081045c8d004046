// The unfinished works that can be restored.

import { make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { button, keyed, row } from "./parts.js";

function confirmDiscard(app, { work, text }) {
  const discard = () => {
    close();
    app.change({ type: "discard", work });
  };
  const close = app.dialog(tr("Discard"), [
    make("h2", {}, tr("Discard this work for good?")),
    make("p", {}, text),
    row(
      button(tr("Keep it"), () => close(), { className: "last" }),
      button(tr("Discard it"), discard),
    ),
  ]);
}

// Beside a tree, the list starts closed, to leave the tree its room.
export function offersOf(app, { open }) {
  const offerOf = (offer) => {
    const { work, text, lastStep } = offer;
    return make(
      "li",
      {},
      make("span", {}, text, make("small", { title: lastStep }, lastStep)),
      button(tr("Restore"), () => app.edit({ type: "restore", work }), {
        className: "primary",
        ...keyed(`restore ${work}`),
      }),
      button(tr("Discard…"), () => confirmDiscard(app, offer), keyed(`discard ${work}`)),
    );
  };
  const items = app.state.offers.map(offerOf);
  const heading = make("summary", {}, tr("Unfinished work that can be restored ({count})", { count: items.length }));
  return items.length > 0 && make("details", { className: "offers", open }, heading, make("ul", {}, items));
}
