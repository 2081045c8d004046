// The frame around the two pages: it sends their messages, and shows progress, errors and dialogs.

import { LANGUAGE } from "../../views/viewer/page/catalogue.js";
import { fill, make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { button, focusOn, hint, notice, progressOf, refill } from "./parts.js";
import { Request } from "./request.js";
import { SetupPage } from "./setup_page.js";
import { TreePage } from "./tree_page.js";

export class App {
  // The last page that handler.py sent.
  state = {};
  nPending = 0;
  #queue = Promise.resolve();
  #loads = new Map();

  // Fill a shadow root. `send` is as for `Request`, and `keyTarget` hears the shortcuts.
  constructor(root, send, keyTarget) {
    Object.assign(this, { root, send });
    this.messages = make("div", { className: "messages", role: "alert" });
    this.stage = make("div", { className: "stage" }, hint(tr("Connecting to Python…")));
    // It takes the focus on a click that nothing else wants, so that the shortcuts still work in a notebook.
    this.element = make("div", { className: "app", lang: LANGUAGE, tabIndex: -1 }, this.stage, this.messages);
    root.append(this.element);
    this.pages = { setup: new SetupPage(this), tree: new TreePage(this) };
    keyTarget.addEventListener(
      "keydown",
      (event) => this.state.tree && !this.stage.inert && this.pages.tree.onKey(event),
    );
    this.refresh();
  }

  // "light", "dark", or nothing to follow the system.
  setTheme(theme) {
    this.element.dataset.theme = theme ?? "";
  }

  themeButton() {
    const isDark = () => getComputedStyle(this.element).colorScheme === "dark";
    return button("◐", () => this.setTheme(isDark() ? "light" : "dark"), {
      ariaLabel: tr("Switch theme"),
      title: tr("Dark or light"),
    });
  }

  // Show some warnings or an error over the page, in place of any earlier ones.
  say({ error, warnings = [] }) {
    const notices = error ? [notice(error, "error")] : warnings.map((text) => notice(text));
    fill(this.messages, notices.length > 0 && [make("div", {}, notices), button(tr("Dismiss"), () => this.say({}))]);
  }

  // Put a dialog over the page, and give the function that removes it. Escape calls `onEscape`, or else removes it.
  dialog(ariaLabel, content, onEscape) {
    const key = this.root.activeElement?.dataset.key,
      covered = [...this.element.children].filter((own) => own !== this.messages && !own.inert);
    const veil = make(
      "div",
      { className: "veil" },
      make("div", { className: "dialog", role: "dialog", ariaLabel, tabIndex: -1 }, content),
    );
    const close = () => {
      veil.remove();
      for (const own of covered) own.inert = false;
      if (key) focusOn(this.element, key);
    };
    veil.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      (onEscape ?? close)();
    };
    for (const own of covered) own.inert = true;
    this.element.append(veil);
    veil.querySelector("select, input, textarea, button").focus();
    return close;
  }

  // Do something that the user waits for, after whatever they asked for before. `act` is given a `Request`.
  #inTurn(act, onReply) {
    const run = async () => {
      let close;
      const progress = progressOf(() => request.cancel());
      const request = new Request(this.send, (report) => {
        close ??= this.dialog(tr("Working"), progress.element, () => request.cancel());
        progress.update(report);
      });
      const reply = await act(request);
      close?.();
      await onReply(reply);
      return reply;
    };
    this.element.ariaBusy = ++this.nPending > 0;
    const done = this.#queue.then(run).finally(() => (this.element.ariaBusy = --this.nPending > 0));
    this.#queue = done.catch(() => {});
    return done;
  }

  #show(state) {
    const page = this.pages[state.tree ? "tree" : "setup"],
      isNew = !page.element.isConnected;
    const hadFocus = this.root.activeElement !== null;
    this.state = state;
    if (isNew) fill(this.stage, page.element);
    page.show(state, isNew);
    if (hadFocus && !this.root.activeElement) page.takeFocus();
  }

  // Fetch the page again. After a reload, this takes up a change that is still under way.
  refresh() {
    return this.#inTurn(
      (request) => request.ask({ type: "show" }),
      (reply) => {
        if (reply.error) this.say(reply);
        if (reply.result) this.#show(reply.result);
        if (reply.running)
          this.#change((request) => request.ask({ type: "wait", job: reply.running }), { quiet: true });
      },
    );
  }

  #change(act, { quiet = false } = {}) {
    return this.#inTurn(act, (reply) => {
      this.say(
        reply.stale && !quiet
          ? { error: tr("The workbench was changed in another window. This is how it stands now.") }
          : reply,
      );
      // A form that was refused goes back to its old values.
      if (reply.result || (reply.error && this.state.setup)) this.#show(reply.result ?? this.state);
      else if (!reply.error) this.refresh();
    });
  }

  // Ask for a change. The message may be a function, to be called when its turn comes.
  change(message) {
    const made = () => ({ ...(message instanceof Function ? message() : message), version: this.state.version });
    return this.#change((request) => request.ask(made()));
  }

  // The same for an edit of a node, which is dropped if the tree is about to change, as on a double click.
  async edit(message) {
    return this.nPending ? {} : this.change(message);
  }

  upload(file, role) {
    return this.#change((request) => request.upload(file, role, this.state.version));
  }

  download(message) {
    return this.#inTurn(
      (request) => request.ask({ ...message, version: this.state.version }),
      (reply) => {
        this.say(reply);
        if (reply.stale) this.refresh();
        if (!reply.result) return;
        const href = URL.createObjectURL(new Blob([reply.bytes], { type: "application/octet-stream" }));
        make("a", { href, download: reply.result.name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
      },
    );
  }

  // Cancel the question whose answer an element is waiting for.
  forget(element) {
    this.#loads.get(element)?.cancel();
    this.#loads.delete(element);
    element.ariaBusy = false;
  }

  // Fill an element with what `render` makes of the answer to a question, or else with its progress or its error.
  async load(element, message, render) {
    this.forget(element);
    const progress = progressOf(() => request.cancel());
    const request = new Request(this.send, (report) => {
      if (!progress.element.isConnected) fill(element, progress.element);
      progress.update(report);
    });
    this.#loads.set(element, request);
    element.ariaBusy = true;
    const reply = await request.ask({ ...message, version: this.state.version });
    if (this.#loads.get(element) !== request) return;
    this.forget(element);
    if (reply.stale && !this.nPending) this.refresh();
    else if (reply.result) refill(element, render(reply.result, reply.warnings));
    else if (reply.error) fill(element, notice(reply.error, "error"));
    else if (reply.cancelled)
      fill(
        element,
        hint(
          tr("Cancelled."),
          " ",
          button(tr("Try again"), () => this.load(element, message, render)),
        ),
      );
  }
}
