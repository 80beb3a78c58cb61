// The values that each input may take in new experiments, and where each condition is held.

import { adder, card, choice, field, h, numberBox, removeButton, table, textBox, tick } from "./elements.js";
import { say } from "./server.js";

function level(text) {
  return text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : text.trim();
}

/** Edits one input's entry in the spec. */
class Editor {
  constructor(study, variable) {
    Object.assign(this, { study, variable, header: variable.header });
  }

  get entry() {
    return this.study.entry("inputs", this.header) ?? {};
  }

  set(changes) {
    this.study.typed(() => this.study.put("inputs", this.header, { ...this.entry, ...changes }));
  }

  attributes(key, placeholder) {
    return { id: `${key}-${this.header}`, "aria-label": `${this.header}: ${say(`inputs.${key}`)}`, placeholder };
  }

  /** An end left empty is the table's own. Without a table, the other end waits for it outside the spec. */
  range() {
    const { observed } = this.variable;
    const ends = [...(this.entry.range ?? this.study.halfRanges.get(this.header) ?? [null, null])];
    this.study.halfRanges.set(this.header, ends);
    const box = (key, at) => numberBox(this.attributes(key, observed?.[at]), ends[at], (value) => {
      ends[at] = value;
      const range = ends.map((end, side) => end ?? observed?.[side]);
      this.set({ range: ends.some((end) => end != null) && range.every((end) => end != null) ? range : null });
    });
    return [box("from", 0), box("to", 1)];
  }

  number(key) {
    return numberBox(this.attributes(key), this.entry[key], (value) => this.set({ [key]: value }));
  }

  flag(key) {
    return tick(this.attributes(key), this.entry[key], (on) => this.set({ [key]: on }));
  }

  list() {
    return textBox(this.attributes("values"), this.entry.values?.join(", "), (text) => {
      const values = text.split(/[,，;；、]/).map(level).filter((value) => value !== "");
      this.set({ values: values.length ? values : null });
    });
  }

  levels() {
    const { levels } = this.variable;
    const allowed = new Set((this.entry.values ?? levels).map(String));
    const box = (name) => h("label.check", {}, tick({}, allowed.has(name), (on) => {
      if (on) allowed.add(name);
      else allowed.delete(name);
      this.set({ values: [...allowed] });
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
  const box = (at, more) => numberBox({ ...attributes, ...more }, ends[at], (value) => {
    ends[at] = value;
    const given = ends.filter((end) => end != null);
    if (given.length) set(given.length === 2 ? given : given[0]);
  });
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
  const remove = () => study.changed(() => study.assign(header, null), "add-input");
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
  return h("div.row", {}, field(say("inputs.balance_element"), balance),
    field(say("inputs.unit"), choice({ id: "unit" }, units, composition.unit, (unit) => study.typed(() => (composition.unit = unit || null)))));
}

export function inputsCard(study) {
  const { variables, file } = study.view;
  const columns = ["name", "from", "to", "step", "values", "tolerance", "or_zero", "same_in_batch"];
  const add = (name) => study.changed(() => study.assign(name, "input"), `from-${name}`);
  return card(say("inputs.title"), say(file ? "inputs.lead" : "inputs.lead_blank"),
    variables.length > 0 && table(columns.map((key) => say(`inputs.${key}`)), variables.map((variable) => row(study, variable))),
    !file && adder("add-input", say("inputs.example"), say("inputs.add"), [], add),
    composition(study));
}
