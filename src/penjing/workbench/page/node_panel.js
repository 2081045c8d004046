// The panel beside the tree: the selected node's rule and figures, what can be done to it, and its columns in rank.

import { fill, make, meter } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";
import { openGrowing } from "./dialogs.js";
import { button, cell, focusOn, formOf, hint, keyed, refill, row, sentences, tableOf } from "./parts.js";
import { backButton, SplitEditor } from "./split_editor.js";

const MAX_COLUMNS_RANKED = 200,
  MIN_COLUMNS_FOR_SEARCH = 12;

export class NodePanel {
  growing = { algorithm: null, limits: {} };

  constructor(app, page) {
    Object.assign(this, { app, page });
    this.summary = make("div", { className: "summary" });
    this.splits = make("div", { className: "splits" });
    this.element = make("aside", { className: "sheet", ariaLabel: tr("The selected node") }, this.summary, this.splits);
  }

  show(node) {
    if (node === this.node) return;
    // A name that was typed and not yet set would otherwise be lost as the selection moves.
    const { name } = this;
    if (
      name &&
      name.value !== name.defaultValue &&
      name.nodeId !== node.id &&
      this.page.nodeWith(name.nodeId) === this.node
    ) {
      this.app.change({ type: "name_node", node: name.nodeId, text: name.value });
    }
    this.name = null;
    this.node = node;
    this.app.load(this.summary, { type: "node_view", node: node.id }, (view) => this.summaryOf(node, view));
    this.showRanking();
  }

  summaryOf(node, view) {
    const { app } = this,
      isLeaf = node.children.length === 0;
    // These controls stay until the next node's have come, and must not act on a node that is no longer selected.
    // Nor is the second click of a double click meant as another edit.
    const ifSelected = (act) => (event) => node.id === this.node.id && !(event?.detail > 1) && act();
    const edit = (type, fields) => ifSelected(() => app.edit({ type, node: node.id, ...fields?.() }));
    const placeholder = view.inheritedLabel || tr("A name or an action");
    const name = (this.name = make("input", {
      defaultValue: view.label,
      nodeId: node.id,
      placeholder,
      ariaLabel: tr("Name"),
      ...keyed("name"),
    }));
    return [
      row(
        make("h2", {}, isLeaf ? tr("Leaf {id}", { id: node.id }) : tr("Node {id}", { id: node.id })),
        isLeaf &&
          make(
            "span",
            { className: "hint answer", title: view.answer },
            tr("answers {answer}", { answer: view.answer }),
          ),
        formOf(
          edit("name_node", () => ({ text: name.value })),
          name,
          make("button", keyed("set name"), trc("button", "Name")),
        ),
      ),
      make("p", { className: "rule", tabIndex: view.rule.length > 150 ? 0 : -1 }, view.rule),
      tableOf({ header: view.header, sides: "<>>>>", rows: view.figures }),
      row(
        button(tr("Grow one level"), edit("grow_one_level"), {
          disabled: !view.hasRows,
          title: tr("Give each leaf here its best split"),
        }),
        button(
          tr("Grow branch…"),
          ifSelected(() => openGrowing(app, this.page.view, node, this.growing, view.hasSplitsByHand)),
          { disabled: !view.hasRows },
        ),
        button(tr("Collapse"), edit("collapse"), { disabled: isLeaf, title: tr("Remove everything below this node") }),
      ),
    ];
  }

  // A panel's old contents would act on a node that is no longer selected, so they go before the new ones come.
  #clear() {
    if (this.editor) this.app.forget(this.editor.preview);
    this.editor = null;
    fill(this.splits);
  }

  async showRanking(focusedColumn) {
    this.#clear();
    await this.app.load(this.splits, { type: "ranking", node: this.node.id }, (view) => this.rankingOf(view));
    if (focusedColumn !== undefined) focusOn(this.splits, `column ${focusedColumn}`);
  }

  rankingOf({ columns, note }) {
    const rowOf = ({ column, name, inUse, split, gain, bar, p }) => {
      const open = button(name, null, { className: "link", ...keyed(`column ${column}`) });
      const cells = [
        cell(
          [
            open,
            inUse && make("span", { className: "tag" }, tr("in use")),
            make("small", { title: split ?? "" }, split ?? tr("no split that gains")),
          ],
          "split",
        ),
        cell(gain && [gain, meter(bar, "var(--accent)")], "figure"),
        cell(p, "figure"),
      ];
      return make("tr", { className: "clickable", onclick: () => this.showEditor(column) }, cells);
    };
    const list = make("div", { className: "scroller" });
    const listMatching = (search) => {
      const found = columns.filter((own) => own.name.toLowerCase().includes(search.toLowerCase()));
      const rows = found.slice(0, MAX_COLUMNS_RANKED).map(rowOf);
      const more =
        found.length > rows.length && tr("{count:,} more can be found by name.", { count: found.length - rows.length });
      refill(
        list,
        tableOf(
          {
            header: [tr("Column and its best split"), trc("by any criterion", "gain"), tr("p-value")],
            sides: "<>>",
            rows,
          },
          "ranking",
        ),
        hint(sentences(more, note)),
      );
    };
    listMatching("");
    const search = {
      type: "search",
      placeholder: tr("Find a column"),
      ariaLabel: tr("Find a column"),
      oninput: ({ target }) => listMatching(target.value),
    };
    return [
      row(
        make("h3", {}, tr("Pick a column to split on")),
        columns.length >= MIN_COLUMNS_FOR_SEARCH && make("input", search),
      ),
      list,
    ];
  }

  async showEditor(column) {
    const { app, node } = this;
    const back = () => this.showRanking(column);
    const render = (view) => (this.editor = new SplitEditor(app, node, view, back)).element;
    this.#clear();
    await app.load(this.splits, { type: "column_view", node: node.id, column }, render);
    if (this.editor) this.editor.start();
    else if (this.splits.querySelector(".error")) this.splits.append(row(backButton(back)));
    focusOn(this.splits, "back");
  }
}
