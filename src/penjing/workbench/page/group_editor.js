// Put a category's levels in groups. They are listed by their rate or mean, so that those alike are neighbours.

import { make, meter } from "../../views/viewer/page/elements.js";
import { tr, trc } from "../../views/viewer/page/messages.js";
import { button, hint, keyed, refill, row, selectOf, tableOf } from "./parts.js";

// Up to this many groups are offered as buttons, and more as a list.
const MAX_GROUP_BUTTONS = 4,
  N_BRANCH_COLOURS = 6;

// A branch's letter: A to Z, then AA, AB and so on.
export const letterOf = (branch) =>
  (branch >= 26 ? letterOf(Math.floor(branch / 26) - 1) : "") + String.fromCharCode(65 + (branch % 26));
const colourOf = (branch) => ({ "--branch": `var(--branch-${branch % N_BRANCH_COLOURS})` });
export const branchMark = (branch) => make("span", { className: "branch", style: colourOf(branch) }, letterOf(branch));

export class GroupEditor {
  constructor(editor) {
    this.editor = editor;
    this.element = make("div", { className: "groups" });
  }

  get nBranches() {
    return this.editor.form.groups.length;
  }

  // Move some levels to a group, which may be one past the last. A group that is left empty goes.
  move(codes, group) {
    const { form } = this.editor,
      groups = [...form.groups, []].map((own) => own.filter((code) => !codes.includes(code)));
    groups[group].push(...codes);
    form.groups = groups.filter((own) => own.length);
    if (Number.isInteger(form.missing))
      form.missing = form.groups.indexOf(groups[groups[form.missing].length ? form.missing : group]);
    this.editor.start();
  }

  regroup(groups) {
    const { form } = this.editor;
    Object.assign(form, { groups, missing: form.missing === "own" ? "own" : null });
    this.editor.start();
  }

  chooserOf(level, current) {
    const { groups } = this.editor.form,
      name = tr("Group of {level}", { level: level.text }),
      isAlone = groups[current].length === 1;
    const onChoose = (group) => this.move([level.code], group);
    if (groups.length > MAX_GROUP_BUTTONS) {
      const choices = [...groups.keys()].map((group) => [group, letterOf(group)]);
      return Object.assign(
        selectOf(
          name,
          isAlone ? choices : [...choices, [groups.length, trc("a group of levels", "New")]],
          current,
          onChoose,
        ),
        { className: "group" },
      );
    }
    // Tab stops at the level's own group, and the arrow keys move it.
    const choiceOf = (group, text) => {
      const isOwn = group === current,
        focus = isOwn ? keyed(name) : { data: {}, tabIndex: -1 };
      const disabled = group === groups.length && isAlone,
        ariaLabel = group < groups.length ? text : tr("New group");
      return button(text, () => onChoose(group), {
        role: "radio",
        ariaChecked: isOwn,
        ariaLabel,
        title: ariaLabel,
        disabled,
        style: colourOf(group),
        ...focus,
      });
    };
    const onkeydown = (event) => {
      const group = current + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN);
      if (group >= 0 && group < groups.length + !isAlone) onChoose(group);
    };
    const choices = [...groups.map((_, group) => choiceOf(group, letterOf(group))), choiceOf(groups.length, "+")];
    return make("span", { className: "joined", role: "radiogroup", ariaLabel: name, onkeydown }, choices);
  }

  show() {
    const { form, view } = this.editor,
      groupOf = new Map(form.groups.flatMap((own, group) => own.map((code) => [code, group])));
    const rows = view.levels.map((level) => [
      make("span", { className: "level", title: level.text }, level.text),
      level.rows,
      [
        make("span", { className: level.isSmall ? "small" : "" }, meter(level.height, "var(--rate)")),
        make("span", {}, level.value),
      ],
      this.chooserOf(level, groupOf.get(level.code)),
    ]);
    const codes = view.levels.map((level) => level.code);
    refill(
      this.element,
      tableOf({ header: [tr("Level"), tr("rows"), view.measure, tr("group")], sides: "<>>>", rows }, "levels"),
      row(
        hint(tr("Or start from")),
        button(tr("One group"), () => this.regroup([codes])),
        button(tr("A group each"), () => this.regroup(codes.map((code) => [code]))),
      ),
    );
  }
}
