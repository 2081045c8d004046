// Beside the tree: one node's details, and the form that scores a row. Below it: the rules.

const MOST_LEAVES_REVEALED = 8, MOST_STEPS = 40, RULES_AT_ONCE = 15;
const section = (heading, ...content) => make("section", {}, make("h3", {}, heading), ...content);

function showTab(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.ariaSelected = !panel.hidden;
  }
}

function rivalsOf(node) {
  const best = Math.max(...node.rivals.map((rival) => rival.score)) || 1;
  const lines = node.rivals.map(({ split, score, figure, remark }) =>
    line([[split, remark && make("em", {}, remark)], meter(score / best, "var(--accent)"), figure]),
  );
  const table = make("table", { className: "shares", id: "rivals" }, lines);
  return section(`Rival splits, by ${model.criterion}`, table, node.why && make("p", {}, node.why));
}

function select(node) {
  view.selected = node;
  const counts = node.counts?.map(([k, text, share]) => [k, `${text} · ${percent(share)}`, share]);
  const branches = node.children.map((child) =>
    make("li", {}, make("button", { className: "link", onclick: () => visit(child) }, child.condition)),
  );
  const parts = [
    make("h2", {}, `${node.fork ? "Node" : "Leaf"} ${node.id}`, answerOf(node)),
    node.kind === "forced" && make("p", { className: "notice" }, "This split was chosen by hand."),
    section("Rule", make("p", { className: "rule" }, node.rule)),
    section(`In training: ${node.rows}`, counts ? classTable(counts) : node.fit && `${model.smoothed ? "RMSE" : "Standard deviation"} ${node.fit}`),
    node.scored && section(`In the table: ${node.scored.rows}`, node.scored.fit && `${model.measure}${node.fork ? ", by the leaves below" : ""}: ${node.scored.fit}`),
    node.fork && rivalsOf(node),
    node.fork && section("Branches", make("ul", {}, branches)),
  ];
  byId("node").replaceChildren(...parts.filter(Boolean));
  showTab("node");
  redraw();
}

function visit(node) {
  reveal([node]);
  select(node);
}

// As tree/schema.py encodes it. The browser gives dates and times in milliseconds.
function encoded(field) {
  if (field.value === "") return NaN;
  if (field.type === "select-one") return Number(field.value);
  if (field.type === "number") return model.blanks.includes(field.valueAsNumber) ? NaN : field.valueAsNumber;
  return field.type === "date" ? field.valueAsNumber / 86400000 : field.valueAsNumber * 1000;
}

// The way to a leaf in words, with what happened where the row had no value to go by.
function stepsTo(leaf, row) {
  const steps = [];
  for (let node = leaf; node.parent; node = node.parent) {
    const { fork } = node.parent;
    const { branch, rank } = decide(fork, row);
    const lack = Number.isNaN(row[fork.columns[0]]) ? "missing" : "on no branch";
    const how =
      branch === null ? `${lack}, so ${percent(fork.shares[node.parent.children.indexOf(node)])} of the row`
      : rank === null ? `${lack}, and such rows go here`
      : rank > 0 && `${lack}, so by ${model.columns[fork.columns[rank]]}`;
    steps.push(make("li", {}, node.test, how && make("em", {}, how)));
    if (steps.length === MOST_STEPS) break;
  }
  return make("ol", { start: leaf.depth - steps.length + 1 }, steps.reverse());
}

function scoreForm(light) {
  const fields = [...byId("fields").querySelectorAll("[data-column]")];
  const wrong = fields.find((field) => field.validity.badInput);
  view.reach = null;
  redraw();
  byId("steps").replaceChildren();
  if (wrong) {
    const name = model.columns[wrong.dataset.column];
    byId("result").replaceChildren(make("p", { className: "notice" }, `${name} is not a ${wrong.dataset.kind}. Correct it, or clear it.`));
    return;
  }
  const row = model.columns.map(() => NaN);
  for (const field of fields) row[field.dataset.column] = encoded(field);
  const { reach, leaves, outputs, answer } = score(row);
  const [leaf] = leaves, label = model.classes?.[answer];
  const said = label ? chip(label.name, label.colour, label.ink)
    : leaves.length > 1 ? chip(String(Number(answer.toPrecision(model.digits))), leaf.colour, leaf.ink)
    : answerOf(leaf);
  const shares = outputs.map((share, k) => [k, percent(share), share]).filter((entry) => entry[2] > 0);
  byId("result").replaceChildren(
    make("h2", { id: "answer", data: { answer, outputs: JSON.stringify(outputs) } }, "Prediction", said),
    label ? classTable(shares) : "",
    model.smoothed ? make("p", {}, model.smoothed) : "",
  );
  const heading = leaves.length > 1 ? `${leaves.length} leaves; ${percent(reach.get(leaf))} of the row goes to leaf` : "The way to leaf";
  byId("steps").append(section(`${heading} ${leaf.id}`, stepsTo(leaf, row)));
  if (!light) return;
  view.reach = reach;
  // Or the paths of earlier rows would pile up.
  openToFit(view.layout.down);
  if (layOut(view.layout.down).shown.length < nodes.length) foldAll();
  reveal(leaves.slice(0, MOST_LEAVES_REVEALED));
}

function listRules(most = RULES_AT_ONCE) {
  const wanted = byId("rule-answer")?.value, words = byId("rule-words").value.toLowerCase();
  const leaves = nodes
    .filter((node) => !node.fork && (!wanted || node.answer === Number(wanted)) && node.rule.toLowerCase().includes(words))
    .sort((a, b) => b.weight - a.weight);
  const lines = leaves.slice(0, most).map((leaf) => {
    const onclick = () => {
      visit(leaf);
      byId("tree").scrollIntoView();
    };
    const forced = leaf.forced && make("em", {}, "has a split chosen by hand");
    const scored = leaf.scored ? [leaf.scored.rows, leaf.scored.fit] : [];
    const link = make("button", { className: "link", onclick }, String(leaf.id));
    return line([link, [leaf.rule, forced], answerOf(leaf), leaf.rows, leaf.fit, ...scored]);
  });
  byId("rule-list").replaceChildren(...lines);
  const textContent = `Show more (${(leaves.length - most).toLocaleString("en")} left)`;
  Object.assign(byId("more-rules"), { hidden: leaves.length <= most, textContent, onclick: () => listRules(4 * most) });
}

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
byId("fields").oninput = () => scoreForm(true);
byId("fields").onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => {
  byId("fields").reset();
  scoreForm(false);
};
byId("rule-filters").oninput = () => listRules();

select(nodes[0]);
scoreForm(false);
listRules();
