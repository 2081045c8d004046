// The split editor: the cuts or groups, where missing values go, and a preview of the children.

import { make } from "../../views/viewer/page/elements.js";
import { tr } from "../../views/viewer/page/messages.js";
import { BandEditor } from "./band_editor.js";
import { branchMark, GroupEditor, letterOf } from "./group_editor.js";
import { button, field, hint, keyed, notice, refill, row, selectOf, tableOf } from "./parts.js";

export const backButton = (onBack) => button(tr("‹ Columns"), onBack, keyed("back"));

export class SplitEditor {
  #isAsking = false;
  #isOutdated = false;

  // `view` is what `column_view` in split_editor.py gives, and the form is that module's `SplitForm`.
  constructor(app, node, view, onBack) {
    Object.assign(this, { app, node, view });
    this.form = structuredClone(view.own ?? view.best);
    this.control = new (view.histogram ? BandEditor : GroupEditor)(this);
    this.options = make("div", { className: "options" });
    this.preview = make("div", { className: "preview", ariaLive: "polite" });
    this.score = hint();
    this.apply = button(tr("Apply split"), () => this.applySplit(), { className: "primary last" });
    this.element = make(
      "div",
      { className: "editor", onkeydown: (event) => event.key === "Escape" && onBack() },
      row(
        backButton(onBack),
        make("h3", { title: view.name }, view.name),
        button(tr("Best split"), () => this.reset(), { className: "last" }),
      ),
      make("div", { className: "scroller" }, this.control.element),
      this.options,
      make("footer", {}, this.preview, row(this.score, this.apply)),
    );
  }

  start() {
    this.control.show();
    this.changed();
  }

  reset() {
    this.form = { ...structuredClone(this.view.best), keep_subtrees: this.form.keep_subtrees };
    this.start();
  }

  async applySplit() {
    const { result } = await this.app.edit({ type: "split", node: this.node.id, form: this.form });
    if (result) this.app.pages.tree.takeFocus();
  }

  showOptions() {
    const { form, view } = this;
    const branches = Array.from({ length: this.control.nBranches }, (_, branch) => [
      branch,
      tr("With {branch}", { branch: letterOf(branch) }),
    ]);
    if (Number.isInteger(form.missing) && form.missing >= branches.length) form.missing = null;
    const choices = [[null, tr("Automatic")], ...branches, ["own", tr("A branch of their own")]];
    const set = (fields) => {
      Object.assign(form, fields);
      this.changed();
    };
    const missing = view.missing ? tr("Missing ({rows}, at {value})", view.missing) : tr("Missing (none here)");
    const keep = {
      type: "checkbox",
      checked: form.keep_subtrees,
      onchange: ({ target }) => set({ keep_subtrees: target.checked }),
      ...keyed("keep"),
    };
    refill(
      this.options,
      field(
        missing,
        selectOf(tr("Missing values"), choices, form.missing, (branch) => set({ missing: branch })),
      ),
      view.own?.keep_subtrees && make("label", {}, make("input", keep), tr("Keep what is below the branches")),
    );
  }

  // Preview the form. While a cut is dragged, only its latest place is asked about.
  async changed() {
    this.showOptions();
    this.#isOutdated = true;
    if (this.#isAsking) return;
    this.#isAsking = true;
    while (this.#isOutdated && this.element.isConnected) {
      this.#isOutdated = false;
      await this.app.load(this.preview, { type: "preview", node: this.node.id, form: this.form }, (...reply) =>
        this.previewOf(...reply),
      );
    }
    this.#isAsking = false;
  }

  previewOf({ cuts, problem, children, sharesMissing, score }, warnings) {
    if (cuts && !this.#isOutdated) {
      this.control.settle(cuts);
      this.showOptions();
    }
    this.apply.ariaDisabled = Boolean(problem);
    this.score.textContent = score ?? "";
    if (problem) return notice(problem, "error");
    const mentionsMissing = this.view.missing || this.form.missing !== null,
      hasHoldout = children[0].holdout !== null;
    const rows = children.map(({ condition, takesMissing, keeps, training, holdout }, branch) => {
      const text = takesMissing && mentionsMissing ? tr("{condition}, or missing", { condition }) : condition;
      const name = make("span", { className: "condition", title: text }, branchMark(branch), text);
      return [
        [name, keeps && make("small", { className: "condition" }, tr("keeps {subtree}", { subtree: keeps }))],
        training.rows,
        make("b", {}, training.value),
        ...(hasHoldout ? [holdout] : []),
      ];
    });
    const header = [tr("Branch"), tr("rows"), this.view.measure, ...(hasHoldout ? [tr("hold-out")] : [])];
    const shared = sharesMissing && this.view.missing && hint(tr("Rows with no value are shared among the branches."));
    return [warnings.map((text) => notice(text)), tableOf({ header, sides: "<>>>", rows }), shared];
  }
}
