// Start the page that server.py serves.

import { make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { App } from "./app.js";

const LINE_FEED = 10;

// Each way, the body is a line of JSON and then any bytes of a file.
async function send(message, bytes = "") {
  const headers = { "X-Penjing-Token": location.hash.slice(1) },
    body = new Blob([JSON.stringify(message), "\n", bytes]);
  const response = await fetch("/message", { method: "POST", headers, body }).catch(() => null);
  if (!response)
    return { error: tr("The workbench has stopped. Start it again, and it will offer to restore your work.") };
  if (response.status === 403)
    return { error: tr("This address has no valid token. Open the whole address that the command printed.") };
  if (!response.ok) return { error: await response.text() };
  const received = new Uint8Array(await response.arrayBuffer()),
    end = received.indexOf(LINE_FEED);
  return { ...JSON.parse(new TextDecoder().decode(received.subarray(0, end))), bytes: received.subarray(end + 1) };
}

// A workbench that is started again on the same port has another token.
onhashchange = () => location.reload();
const root = document.getElementById("workbench").attachShadow({ mode: "open" });
// The tree is fitted to its viewport, so the styles must come first.
root.append(make("link", { rel: "stylesheet", href: "/page.css", onload: () => new App(root, send, document) }));
