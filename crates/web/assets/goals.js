// What is wanted: goals and limits, the values open to each input, and constraints. Each is checked as it is typed.

import { adder, card, choice, field, fill, h, message, removeButton, table, textBox, tick } from "./elements.js";
import { inputsCard } from "./inputs.js";
import { unsavedNote } from "./saving.js";
import { say } from "./server.js";

const GOALS = ["unused", "predict", "maximize", "minimize", "aim"];

/** The box for one number of a target's entry, such as `at_least`. */
export function targetBox(study, header, key) {
  const set = (value) => {
    if (key === "aim" && value == null) return say("goals.aim_needed");
    study.put("targets", header, { ...study.entry("targets", header), [key]: value });
  };
  const attributes = { id: `${key}-${header}`, "aria-label": `${header}: ${say(`goals.${key}`)}` };
  return study.boxes.number(attributes, study.entry("targets", header)?.[key], set, { header });
}

export function aimBoxes(study, header) {
  return [targetBox(study, header, "aim"), "±", targetBox(study, header, "within")];
}

function setGoal(study, { header, middle }, goal) {
  const isColumn = study.view.columns.some((column) => column.label === header);
  // A result that is merely not wanted must not turn into an input.
  if (goal === "unused") return study.assign(header, isColumn ? "ignored" : null);
  study.assign(header, "property");
  const { goal: _, aim, within, ...others } = study.entry("targets", header);
  const aimed = study.shelved(`aim/${header}`, aim == null ? null : { aim, within }) ?? { aim: middle ?? 0 };
  study.put("targets", header, { ...others, ...{ maximize: { goal }, minimize: { goal }, aim: aimed }[goal] });
}

/** A tick for each word that is within specification. With all ticked or none, nothing is asked. */
function wordsRow(study, { header, words, allowed, measured }) {
  const ticked = new Set(words.filter((_, at) => allowed?.[at]));
  const set = (word, on) => study.typed(() => {
    ticked[on ? "add" : "delete"](word);
    const is = ticked.size < words.length ? words.filter((each) => ticked.has(each)) : [];
    study.put("targets", header, { words, is });
  });
  const goals = ["unused", "predict"].map((name) => [name, say(`goal.${name}`)]);
  const select = choice({ id: `goal-${header}`, "aria-label": `${header}: ${say("goals.goal")}` }, goals, "predict",
    (chosen) => study.changed(() => setGoal(study, { header }, chosen)));
  const box = (word) => h("label.check", {}, tick({ id: `is-${header}-${word}` }, ticked.has(word), (on) => set(word, on)), word);
  return [h("th", { scope: "row" }, header), h("span.small", {}, measured), h("div.row.tight", {}, select, say("goals.must_be"), words.map(box)), "", ""];
}

function targetRow(study, property) {
  const { header } = property;
  if (property.words) return wordsRow(study, property);
  const entry = study.entry("targets", header);
  const goal = !entry ? "unused" : entry.aim != null ? "aim" : (entry.goal ?? "predict");
  const goals = GOALS.map((name) => [name, say(`goal.${name}`)]);
  const select = choice({ id: `goal-${header}`, "aria-label": `${header}: ${say("goals.goal")}` }, goals, goal,
    (chosen) => study.changed(() => setGoal(study, property, chosen)));
  const box = (key) => entry && targetBox(study, header, key);
  return [
    h("th", { scope: "row" }, header), h("span.small", {}, property.measured),
    h("div.row.tight", {}, select, goal === "aim" && aimBoxes(study, header)), box("at_least"), box("at_most"),
  ];
}

function targetsCard(study) {
  const { properties, columns } = study.view;
  const headers = [say("goals.property"), say("goals.measured"), say("goals.goal"), say("goals.at_least"), say("goals.at_most")];
  const others = columns.filter((column) => ["number", "category"].includes(column.kind) && column.role !== "property").map((column) => column.label);
  const add = (typed) => {
    const name = study.spelt(typed);
    study.changed(() => study.assign(name, "property"), `goal-${name}`);
  };
  return card(say("goals.targets"), say("goals.targets_lead"),
    properties.length > 0 && table(headers, properties.map((property) => targetRow(study, property))),
    adder("add-target", say(study.view.file ? "goals.other_column" : "goals.target_example"), say("goals.add_target"), others, add));
}

function constraintsCard(study, notes) {
  const { constraints } = study.spec;
  const row = (text, at) => {
    const box = textBox({ id: `constraint-${at}`, placeholder: "Fe + Mn <= 0.7", "aria-label": say("goals.constraint") }, text,
      (typed) => study.typed(() => (constraints[at] = typed)));
    const note = h("div", { "aria-live": "polite" });
    notes.push(() => {
      const problem = study.view.constraints[constraints[at]];
      box.setAttribute("aria-invalid", Boolean(problem));
      fill(note, message(problem));
    });
    return [h("div.row.formula", {}, box, removeButton(say("goals.constraint"), () => study.changed(() => constraints.splice(at, 1), "add-constraint"))), note];
  };
  const add = () => study.changed(() => constraints.push(""), `constraint-${constraints.length}`);
  return card(say("goals.constraints"), say("goals.constraints_lead"), constraints.map(row),
    h("button", { id: "add-constraint", onclick: add }, say("goals.add_constraint")));
}

function derivedCard(study) {
  const row = ([name, formula]) => h("div.row.formula", {}, h("strong", {}, `${name} =`),
    textBox({ id: `derived-${name}`, placeholder: "Mg / Si", "aria-label": name }, formula,
      (typed) => study.typed((spec) => (spec.derived[name] = typed))),
    removeButton(name, () => study.changed((spec) => [spec.derived, spec.targets].forEach((section) => delete section[name]), "add-derived")));
  const add = (name) => study.changed((spec) => (spec.derived = { ...spec.derived, [name]: spec.derived[name] ?? "" }), `derived-${name}`);
  return card(say("goals.derived"), say("goals.derived_lead"), Object.entries(study.spec.derived).map(row),
    adder("add-derived", say("goals.derived_name"), say("goals.add_derived"), [], add));
}

function scales(study) {
  const names = [["", say("data.automatic")], ["linear", say("goals.linear")], ["log", say("goals.log")]];
  const numbers = study.view.variables.filter(({ levels }) => !levels.length).map(({ header }) => header);
  const box = (header) => field(header, choice({ id: `scale-${header}` }, names, study.entry("scales", header) ?? "",
    (name) => study.typed(() => study.put("scales", header, name || undefined))));
  return [h("p.small", {}, say("goals.scales")), h("div.row", {}, [...numbers, ...Object.keys(study.spec.targets)].map(box))];
}

function modelSettings(study) {
  const { model, seed } = study.spec;
  const setSeed = (value) => {
    if (!Number.isSafeInteger(value ?? 0) || value < 0) return say("goals.seed_whole");
    study.spec.seed = value ?? 0;
  };
  const models = study.view.models.map((name) => [name, name]);
  return h("details.card", {}, h("summary", {}, say("goals.more")), h("div.row", {},
    field(say("goals.model"), choice({ id: "model" }, models, model.name ?? "auto", (name) => study.typed(() => (model.name = name)))),
    field(say("goals.seed"), study.boxes.number({ id: "seed", "aria-label": say("goals.seed"), placeholder: 0 }, seed, setSeed)),
    h("label.check", {}, tick({ id: "descriptors" }, model.descriptors !== false,
      (on) => study.typed(() => (model.descriptors = on ? null : false))), say("goals.descriptors"))), scales(study));
}

/** Stays in view: what is wrong with the spec, or else the way on. */
function verdict(study) {
  const state = h("div", { id: "verdict", "aria-live": "polite" });
  const onward = study.view.ready || study.view.file
    ? study.runButton("run-goals", say("goals.run"), "report")
    : h("a.button.primary", { id: "next", href: study.link("experiments") }, say("goals.plan"));
  const show = () => {
    const hasTarget = Object.keys(study.spec.targets).length > 0;
    const fine = h("span.small", {}, say(study.isSaving ? "saving.under_way" : hasTarget ? "goals.saved" : "goals.pick_one"));
    fill(state, unsavedNote(study) ?? message(study.view.problem) ?? fine);
  };
  return [h("div.verdict-bar", {}, state, onward), show];
}

export async function goalsPage(study) {
  const [bar, show] = verdict(study);
  const notes = [show];
  const cards = [targetsCard(study), inputsCard(study), h("div.pair", {}, constraintsCard(study, notes), derivedCard(study)), modelSettings(study)];
  study.boxes.prune(cards);
  study.showSaving = show;
  study.checked = () => notes.forEach((note) => note());
  study.checked();
  return [cards, bar];
}
