// Show the page as an anywidget. widget.py puts the constant STYLE before this module.

import { make } from "../../views/viewer/page/elements.js";
import { App } from "./app.js";

// Every view of a widget hears every reply, so each request has a name that no other view will use.
function senderFor(model) {
  const view = Math.random(),
    waiting = new Map();
  let count = 0;
  model.on("msg:custom", ({ request, reply }, buffers) => {
    waiting.get(request)?.({ ...JSON.parse(reply), bytes: buffers?.[0] ?? "" });
    waiting.delete(request);
  });
  return (message, bytes) =>
    new Promise((resolve) => {
      const request = `${view} ${count++}`;
      waiting.set(request, resolve);
      model.send({ request, message: JSON.stringify(message) }, undefined, bytes ? [bytes] : []);
    });
}

function render({ model, el }) {
  // JupyterLab would otherwise take keys that are typed here for its own shortcuts.
  const host = make("div", { className: "in-notebook", data: { lmSuppressShortcuts: "true" } });
  const root = host.attachShadow({ mode: "open" });
  // It would also cancel Enter in a field, since it sees only the host and takes that for the cell.
  root.addEventListener("beforeinput", (event) => event.stopPropagation());
  root.append(make("style", {}, STYLE));
  el.append(host);
  const app = new App(root, senderFor(model), host);
  const followTheme = () => app.setTheme({ true: "light", false: "dark" }[document.body.dataset.jpThemeLight]);
  const observer = new MutationObserver(followTheme);
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  followTheme();
  return () => observer.disconnect();
}

export default { render };
