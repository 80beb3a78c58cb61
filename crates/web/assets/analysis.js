// What goes into a paper or onto the shop floor. One task is shown at a time, with its last result.

import { card, choice, field, h, sections, tick } from "./elements.js";
import { items, optionBox } from "./forms.js";
import { call, say } from "./server.js";

/** Each task's controls. `form` keeps what was typed, and `ask` starts the work. */
const TASKS = {
  analyze(study, form, ask) {
    const terms = ["auto", "main", "quadratic"].map((name) => [name, say(`analysis.terms_${name}`)]);
    const options = () => ({ terms: form.terms === "auto" ? null : form.terms, pool: items(form.pool, /[,，;；]/) });
    return [
      field(say("analysis.terms"), choice({ id: "terms" }, terms, form.terms, (name) => (form.terms = name))),
      optionBox(form, "pool"),
      study.jobButton("analyse", say("analysis.go"), () => ask(options())),
    ];
  },

  equation(study, form, ask) {
    const kinds = ["equation", "ridge", "pls"].map((name) => [name, say(`analysis.kind_${name}`)]);
    return [
      field(say("goals.model"), choice({ id: "kind" }, kinds, form.kind, (name) => (form.kind = name))),
      study.jobButton("analyse", say("analysis.go"), () => ask(form.kind)),
    ];
  },

  async campaigns(study, form, ask) {
    const others = (await call("studies")).studies.filter(({ name }) => name !== study.name);
    const other = ({ name }) => h("label.check", {}, tick({}, form.beside.has(name), (on) => form.beside[on ? "add" : "delete"](name)), name);
    return [others.map(other), study.jobButton("analyse", say("analysis.go"), () => ask([...form.beside]))];
  },

  offer(study, form, ask) {
    if (!study.view.report) return study.runButton("run-first");
    const download = (name) => h("a.button", { id: `download-${name}`, href: study.file(name), download: true }, say(`analysis.file_${name}`));
    return [
      ["tables", "figures", "c", "c-intervals"].map(download),
      form.results.offer ? download("formulas") : study.jobButton("analyse", say("analysis.prepare"), () => ask(null)),
    ];
  },
};

export async function analysisPage(study) {
  await study.refresh();
  const form = (study.analysis ??= { task: "analyze", terms: "auto", kind: "equation", beside: new Set() });
  // A result is of the study as it was when it was asked for.
  const state = JSON.stringify([study.view.revision, study.view.report, study.ledger?.revision]);
  if (form.state !== state) Object.assign(form, { state, results: {} });
  const { task } = form;
  const ask = async (options) => {
    delete form.results[task];
    try {
      form.results[task] = await study.start(task, { options });
    } finally {
      await study.redraw();
    }
  };
  const pick = (name) => {
    form.task = name;
    study.redraw(`task-${name}`);
  };
  const button = (name) => h(name === task ? "button.primary" : "button", { id: `task-${name}`, "aria-pressed": String(name === task), onclick: () => pick(name) }, say(`analysis.${name}_title`));
  const shown = form.results[task]?.html[document.documentElement.lang];
  return [
    h("div.row.toolbar", {}, Object.keys(TASKS).map(button)),
    task === "offer" && study.staleness(),
    card(say(`analysis.${task}_title`), say(`analysis.${task}_lead`), h("div.row", {}, await TASKS[task](study, form, ask))),
    shown && h("section.card", { id: "analysis" }, sections(shown)),
  ];
}
