// The unfinished works that can be restored.

import { make } from "../../views/viewer/page/elements.js";
import { button, keyed } from "./parts.js";

export function offersOf(app) {
  const offerOf = ({ work, text }) =>
    make(
      "li",
      {},
      make("span", {}, text),
      button("Restore", () => app.change({ type: "restore", work }), { className: "primary", ...keyed(`restore ${work}`) }),
      button("Discard", () => app.change({ type: "discard", work }), keyed(`discard ${work}`)),
    );
  const items = app.state.offers.map(offerOf);
  return items.length > 0 && make("section", { className: "offers" }, make("h2", {}, "Unfinished work"), make("ul", {}, items));
}
