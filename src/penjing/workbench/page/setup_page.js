// The page on which the user picks a table, checks how its columns were read, and chooses the target and the hold-out.

import { fill, make } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";
import { openOrder } from "./dialogs.js";
import { offersOf } from "./offers.js";
import { button, cell, field, focusOn, formOf, hint, keyed, notice, refill, row, selectOf, tableOf } from "./parts.js";

const MAX_COLUMNS_LISTED = 300;
const card = (heading, ...content) => make("section", {}, make("h2", {}, heading), ...content);

export class SetupPage {
  showsReading = false;

  constructor(app) {
    this.app = app;
    this.header = make("header");
    this.choices = make("div", { className: "choices" });
    this.columns = make("div", { className: "scroller" });
    this.filter = make("input", {
      type: "search",
      placeholder: tr("Find a column"),
      ariaLabel: tr("Find a column"),
      oninput: () => this.listColumns(),
    });
    // These stay in place, so that a click on one is not lost when the field before it makes the page change.
    this.start = button(tr("Start"), () => app.change({ type: "start" }), { className: "primary" });
    const title = tr("Take the tree's steps again with this set-up");
    this.repeat = button(tr("Repeat my steps"), () => app.change({ type: "repeat_steps" }), {
      className: "primary",
      title,
    });
    this.back = button(tr("Back"), () => app.change({ type: "close_setup" }));
    this.startNote = hint();
    this.pickers = Object.fromEntries(["table", "holdout", "model"].map((role) => [role, this.pickerFor(role)]));
    this.footer = make("footer", {}, row(this.repeat, this.start, this.back), this.startNote);
    this.notices = make("div", { className: "notices" });
    this.sheet = make(
      "section",
      { className: "sheet columns" },
      row(make("h2", {}, tr("Columns")), this.filter),
      this.notices,
      this.columns,
    );
    const main = make("main", {}, make("div", { className: "sheet side" }, this.choices, this.footer), this.sheet);
    this.element = make("div", { className: "setup" }, this.header, main, Object.values(this.pickers));
    this.element.ondragover = (event) => event.preventDefault();
    this.element.ondrop = (event) => {
      event.preventDefault();
      if (event.dataTransfer.files.length) app.upload(event.dataTransfer.files[0], "table");
    };
  }

  pickerFor(role) {
    const onchange = ({ target }) => {
      if (target.files.length) this.app.upload(target.files[0], role);
      target.value = "";
    };
    return make("input", { type: "file", hidden: true, onchange, data: { role } });
  }

  takeFocus() {
    focusOn(this.element, this.view.table ? "target" : "upload table");
  }

  show({ setup: view, hasWork, hasSteps }) {
    this.view = view;
    this.element.classList.toggle("no-table", !view.table);
    refill(this.header, make("h1", {}, tr("penjing workbench")), this.app.themeButton());
    refill(
      this.choices,
      offersOf(this.app, { open: true }),
      this.tableCard(),
      view.table && [this.targetCard(), this.holdoutCard()],
      this.modelCard(),
    );
    this.sheet.hidden = this.footer.hidden = !view.table;
    this.back.hidden = !hasWork;
    this.start.textContent = hasWork ? tr("Start a new tree") : tr("Start");
    this.start.className = hasSteps ? "" : "primary";
    this.repeat.hidden = !hasSteps;
    this.start.disabled = this.repeat.disabled = !view.target || Boolean(view.problem);
    fill(
      this.startNote,
      view.problem
        ? tr("First mend the problem that is shown above the columns.")
        : !view.target && tr("First choose the target."),
    );
    if (!view.table) return;
    fill(
      this.notices,
      view.problem && notice(view.problem, "error"),
      view.warnings.map((text) => notice(text)),
    );
    this.listColumns();
  }

  tableCard() {
    const { app, view } = this;
    const builtIn = [
      [null, tr("A built-in table…")],
      ...view.builtIn.map(({ name, about }) => [name, tr("{name}: {value}", { name, value: about })]),
    ];
    // A closed list changes with each arrow key, so the table is not opened until the button is pressed.
    let chosen = null;
    const open = button(tr("Open"), () => app.change({ type: "choose_built_in", name: chosen }), { disabled: true });
    const list = selectOf(tr("Built-in table"), builtIn, null, (name) => (open.disabled = (chosen = name) === null));
    return card(
      tr("Table"),
      view.table
        ? [make("p", { className: "name" }, view.table.name), hint(view.table.about)]
        : hint(
            tr(
              "Upload a file or drop it here: CSV, Excel, Parquet or ARFF, of up to {limit}. It stays on the computer that runs penjing.",
              { limit: view.uploadLimit },
            ),
          ),
      row(
        button(tr("Upload a table…"), () => this.pickers.table.click(), {
          className: view.table ? "" : "primary",
          ...keyed("upload table"),
        }),
        list,
        open,
      ),
      this.readingForm(),
    );
  }

  readingForm() {
    const texts = Object.fromEntries(this.view.reading.map(({ name, value }) => [name, value]));
    const controlOf = ({ name, label, value, choices }) =>
      choices
        ? selectOf(label, [["", tr("automatic")], ...Object.entries(choices)], value, (own) => (texts[name] = own))
        : make("input", {
            value,
            placeholder: tr("automatic"),
            oninput: ({ target }) => (texts[name] = target.value),
            ...keyed(name),
          });
    const fields = this.view.reading.map((own) => field(own.label, controlOf(own), own.help));
    const form = formOf(
      () => this.app.change({ type: "choose_reading", texts }),
      fields,
      make("button", keyed("read"), tr("Read with these")),
    );
    const ontoggle = ({ target }) => (this.showsReading = target.open);
    return make(
      "details",
      { open: this.showsReading, ontoggle },
      make("summary", keyed("reading"), tr("Reading options")),
      form,
    );
  }

  targetCard() {
    const { app, view } = this,
      { target, model } = view;
    if (model)
      return card(tr("Target"), hint(tr("The saved tree predicts {target}, and sets the columns' types.", model)));
    const current = view.columns.findIndex((own) => own.isTarget),
      isGiven = current < 0 && target;
    const columns = [
      [null, isGiven ? tr("The values that were given") : tr("Choose a column…")],
      ...view.columns.map((own, j) => [j, own.name]),
    ];
    const tasks = [
      ["classification", tr("Classes")],
      ["regression", tr("A quantity (regression)")],
    ];
    const classes = target?.classes.map(({ value, text }) => [value, text]) ?? [];
    const events = classes.length === 2 ? classes : [[null, tr("None: treat all classes alike")], ...classes];
    return card(
      tr("Target"),
      field(
        trc("before the target", "Predict"),
        selectOf(
          tr("Target"),
          columns,
          current < 0 ? null : current,
          (column) => app.change({ type: "choose_target", column }),
          "target",
        ),
      ),
      (target || current >= 0) &&
        field(
          trc("of the target", "Kind"),
          selectOf(tr("Kind of target"), tasks, view.task ?? target?.task, (task) =>
            app.change({ type: "choose_task", task }),
          ),
        ),
      classes.length > 1 &&
        field(
          tr("Event"),
          selectOf(tr("Event"), events, target.event, (event) => app.change({ type: "choose_event", event })),
          tr("The class whose rate matters."),
        ),
    );
  }

  holdoutCard() {
    const { app, view } = this;
    const chooseShare = (percentage) => app.change({ type: "choose_share", percentage });
    const choice = (kind, onchange, ...content) =>
      make(
        "label",
        {},
        make("input", {
          type: "radio",
          name: "holdout",
          checked: view.holdout === kind,
          onchange,
          ...keyed(`holdout ${kind}`),
        }),
        ...content,
      );
    const share = make("input", {
      value: view.percentage,
      size: 3,
      ariaLabel: tr("Percentage held out"),
      onchange: () => chooseShare(share.value),
      ...keyed("share"),
    });
    return card(
      tr("Hold-out"),
      hint(tr("These rows score the tree, and play no part in growing it.")),
      row(
        choice("share", () => chooseShare(view.percentage), tr("A share of the rows")),
        share,
        "%",
        hint(view.heldRows),
      ),
      view.holdoutFile && row(choice("file", null, view.holdoutFile)),
      row(
        choice("none", () => chooseShare(null), trc("no hold-out", "None")),
        button(tr("Upload a hold-out…"), () => this.pickers.holdout.click(), { className: "last" }),
      ),
    );
  }

  modelCard() {
    const { app, view } = this;
    const content = view.model
      ? [
          make("span", { className: "name" }, view.model.name),
          button(tr("Remove"), () => app.change({ type: "remove_model" }), { className: "last" }),
        ]
      : [
          tr("A single leaf"),
          button(tr("Upload a saved tree…"), () => this.pickers.model.click(), { className: "last" }),
        ];
    return card(tr("Start from"), row(content));
  }

  columnRow(own, column) {
    const { app, view } = this;
    const types = [
      ...(own.inferred ? [[null, tr("As read: {type}", { type: own.inferred })]] : []),
      ...view.types.map(({ value, text }) => [value, text]),
    ];
    const onChoose = (column_type) => app.change({ type: "choose_type", column, column_type });
    const type = own.isTarget
      ? make("b", {}, tr("Target"))
      : view.model
        ? own.inferred
        : selectOf(tr("Type of {column}", { column: own.name }), types, own.type, onChoose);
    const order =
      own.order &&
      !own.isTarget &&
      !view.model &&
      button(tr("Order…"), () => openOrder(app, column, own), keyed(`order ${column}`));
    const cells = [
      cell(own.name, "name"),
      cell(row(type, order)),
      cell(own.missing, "figure"),
      cell(own.problem ?? own.examples, own.problem ? "problem" : "examples"),
    ];
    return make("tr", { className: own.isTarget ? "current" : own.type === "ignore" ? "left-out" : "" }, cells);
  }

  listColumns() {
    const search = this.filter.value.toLowerCase();
    const found = [...this.view.columns.entries()].filter(([, own]) => own.name.toLowerCase().includes(search));
    const rows = found.slice(0, MAX_COLUMNS_LISTED).map(([column, own]) => this.columnRow(own, column));
    const more =
      found.length > rows.length &&
      hint(tr("{count:,} more. Find them by name.", { count: found.length - rows.length }));
    refill(
      this.columns,
      tableOf({ header: [tr("Column"), tr("Type"), tr("Missing"), tr("First values")], sides: "<<><", rows }),
      more,
    );
  }
}
