// The values that each input may take in new experiments, and where each condition is held.

import { adder, card, choice, field, h, removeButton, table, textBox, tick } from "./elements.js";
import { say } from "./server.js";

/** Edits one input's entry in the spec. */
class Editor {
  constructor(study, variable) {
    Object.assign(this, { study, variable, header: variable.header });
  }

  get entry() {
    return this.study.entry("inputs", this.header) ?? {};
  }

  set(changes) {
    this.study.put("inputs", this.header, { ...this.entry, ...changes });
  }

  box(key, value, set, { placeholder, ...options } = {}) {
    return this.study.boxes.number(this.attributes(key, placeholder), value, set, { header: this.header, ...options });
  }

  attributes(key, placeholder) {
    return { id: `${key}-${this.header}`, "aria-label": `${this.header}: ${say(`inputs.${key}`)}`, placeholder };
  }

  /** An end left empty is the table's own. Without a table, the other end waits for it outside the spec. */
  range() {
    const { observed } = this.variable;
    const ends = Object.assign(this.study.halfRanges.get(this.header) ?? [null, null], this.entry.range);
    this.study.halfRanges.set(this.header, ends);
    const box = (key, at) => this.box(key, ends[at], (value) => {
      ends[at] = value;
      const range = ends.map((end, side) => end ?? observed?.[side]);
      const isWanted = ends.some((end) => end != null);
      const isWhole = range.every((end) => end != null);
      this.set({ range: isWanted && isWhole ? range : null });
      if (isWanted && !isWhole) return say("inputs.both_ends");
    }, { placeholder: observed?.[at], pair: `range/${this.header}` });
    return [box("from", 0), box("to", 1)];
  }

  number(key) {
    return this.box(key, this.entry[key], (value) => this.set({ [key]: value }));
  }

  flag(key) {
    return tick(this.attributes(key), this.entry[key], (on) => this.study.typed(() => this.set({ [key]: on })));
  }

  list() {
    return this.box("values", this.entry.values, (values) => this.set({ values }), { holds: this.study.view.file ? "numbers" : "levels" });
  }

  levels() {
    const { levels } = this.variable;
    const allowed = new Set((this.entry.values ?? levels).map(String));
    const box = (name) => h("label.check", {}, tick({}, allowed.has(name), (on) => {
      if (on) allowed.add(name);
      else allowed.delete(name);
      this.study.typed(() => this.set({ values: [...allowed] }));
    }), name);
    return h("div.row.tight.levels", {}, levels.map(box));
  }
}

function heldAt(study, { header, levels, held }) {
  const set = (value) => study.typed(() => study.put("conditions", header, value));
  const attributes = { id: `held-${header}`, "aria-label": `${header}: ${say("inputs.held")}` };
  const current = study.entry("conditions", header) ?? held;
  if (levels.length) {
    // Several levels, at each of which the answer must hold: all of them, or those that the study file lists.
    const names = new Set([...levels, ...(levels.length > 1 ? [String(levels)] : []), String(current)]);
    return choice(attributes, [...names].map((name) => [name, name]), String(current), set);
  }
  const [low, high] = [current].flat();
  const ends = [low, high];
  const box = (at, more) => study.boxes.number({ ...attributes, ...more }, ends[at], (value) => {
    ends[at] = value;
    const given = ends.filter((end) => end != null);
    if (given.length === 0) return say("inputs.held_needed");
    study.put("conditions", header, given.length === 2 ? given : given[0]);
  }, { header, pair: `held/${header}` });
  return [box(0), say("inputs.up_to"), box(1, { id: `held-to-${header}`, placeholder: say("inputs.optional") })];
}

function row(study, variable) {
  const { header, role, levels } = variable;
  const name = h("th", { scope: "row" }, header);
  const wide = (colspan, ...content) => h("td", { colspan }, h("div.row.tight", {}, content));
  if (role === "condition") return [name, wide(7, h("span.small", {}, say("inputs.held")), heldAt(study, variable))];
  if (role !== "free") return [name, wide(7, h("span.small", {}, say(`inputs.${role}`)))];
  const editor = new Editor(study, variable);
  if (levels.length && study.view.file) return [name, wide(6, editor.levels()), editor.flag("same_in_batch")];
  const remove = () => {
    study.halfRanges.delete(header);
    study.changed(() => study.assign(header, null), "add-input");
  };
  return [
    name, ...editor.range(), editor.number("step"), editor.list(), editor.number("tolerance"),
    editor.flag("or_zero"), editor.flag("same_in_batch"), ...(study.view.file ? [] : [removeButton(header, remove)]),
  ];
}

function composition(study) {
  const { composition } = study.spec;
  const balance = textBox({ id: "balance", placeholder: study.view.balance ?? "", onchange: () => study.changed(() => {}) },
    composition.balance, (text) => study.typed(() => (composition.balance = text.trim() || null)));
  const units = [["", say("data.automatic")], ["wt%", "wt%"], ["at%", "at%"]];
  const total = study.boxes.number({ id: "total", "aria-label": say("inputs.total") }, composition.total, (value) => void (composition.total = value));
  return h("div.row", {}, field(say("inputs.balance_element"), balance), field(say("inputs.total"), total),
    field(say("inputs.unit"), choice({ id: "unit" }, units, composition.unit, (unit) => study.typed(() => (composition.unit = unit || null)))));
}

export function inputsCard(study) {
  const { variables, file } = study.view;
  const columns = ["name", "from", "to", "step", "values", "tolerance", "or_zero", "same_in_batch"];
  const add = (typed) => {
    const name = study.spelt(typed);
    study.changed(() => study.assign(name, "input"), `from-${name}`);
  };
  return card(say("inputs.title"), say(file ? "inputs.lead" : "inputs.lead_blank"),
    variables.length > 0 && table(columns.map((key) => say(`inputs.${key}`)), variables.map((variable) => row(study, variable))),
    !file && adder("add-input", say("inputs.example"), say("inputs.add"), [], add),
    composition(study));
}
