// The loop: ask for a batch, take in its results, and see the rounds so far.

import { card, choice, field, fileButton, fill, h, message, sections, tick, warn } from "./elements.js";
import { Entry } from "./entry.js";
import { Refused, say } from "./server.js";

const DESIGNS = ["auto", "orthogonal", "factorial", "central-composite", "box-behnken", "d-optimal"];
const RELABELLED = ["ledger_unit_differs", "ledger_composition_differs"];
/** With more rounds than this, the earlier ones' sheets are folded away. */
const SHEETS_IN_VIEW = 3;

function downloads(study, { rounds, rows }) {
  const download = (name, label) => h("a.button", { id: `download-${name}`, href: study.file(name), download: true }, label);
  const links = rounds.map((round) => download(`round-${round}`, say("batch.download", { round })));
  const earlier = links.slice(0, -SHEETS_IN_VIEW);
  return [
    h("div.row", {}, links.slice(-SHEETS_IN_VIEW), rows.length > 0 && download("experiments", say("batch.download_all"))),
    earlier.length > 0 && h("details", { id: "earlier-rounds" }, h("summary", {}, say("batch.earlier")), h("div.row", {}, earlier)),
  ];
}

function batchCard(study, ledger) {
  const kind = study.view.ready ? "suggest" : "design";
  const batch = (study.batch ??= { count: kind === "design" ? 12 : 8, strategy: "auto", method: "auto" });
  const count = h("input", { id: "count", type: "number", min: 1, max: 500, step: 1, required: true, value: batch.count });
  count.addEventListener("input", () => (batch.count = count.value));
  const ask = async (pool) => {
    if (!count.reportValidity()) return;
    study.lastChange = (await study.start(kind, { ...batch, count: count.valueAsNumber }, pool)) ?? study.lastChange;
    await study.redraw();
  };
  const strategies = ledger.strategies.map((name) => [name, say(`strategy.${name}`)]);
  const strategy = choice({ id: "strategy" }, strategies, batch.strategy, (name) => (batch.strategy = name));
  const methods = DESIGNS.map((name) => [name, say(`method.${name}`)]);
  const method = choice({ id: "method" }, methods, batch.method, (name) => (batch.method = name));
  return card(say(`batch.${kind}_title`), say(`batch.${kind}_lead`),
    h("div.row", {}, field(say("batch.count"), count), kind === "suggest" ? field(say("batch.strategy"), strategy) : field(say("batch.method"), method),
      study.jobButton("suggest", say(`batch.${kind}`), () => ask()),
      kind === "suggest" && fileButton("button.starts-job", "upload-pool", say("batch.pool"), ask)),
    downloads(study, ledger));
}

/**
 * Changes the ledger, one change at a time. `send` takes whether the user has agreed to a question. A refusal stays on
 * the page with what was typed, beside whatever another tab may have recorded.
 */
async function change(study, send, yes = false) {
  if (study.isRecording) return;
  study.isRecording = true;
  try {
    warn(null);
    study.lastChange = study.refusal = null;
    study.lastChange = await send(yes);
    await study.refresh();
  } catch (error) {
    if (!(error instanceof Refused) || error.problem.code === "server_gone") throw error;
    study.refusal = Object.assign(error, { send });
  } finally {
    await study.redraw().finally(() => (study.isRecording = false));
  }
  document.getElementById("refusal")?.scrollIntoView({ block: "nearest" });
}

function refusal(study) {
  if (!study.refusal) return null;
  const { problem, send } = study.refusal;
  if (problem.code !== "record_needs_consent") return h("div", { id: "refusal", role: "alert" }, message(problem));
  const drop = () => {
    study.refusal = null;
    study.redraw("save-results");
  };
  return h("div.question", { id: "refusal", role: "alert" }, message(problem), h("div.row", {},
    h("button", { id: "agree", onclick: () => change(study, send, true) }, say("results.anyway")),
    h("button", { id: "disagree", onclick: drop }, say("cancel"))));
}

function resultsCard(study, ledger) {
  const seen = { revision: ledger.revision };
  const upload = (file) => change(study, (yes) => study.send("record-file", file, { yes }, seen));
  const save = () => {
    const drafts = entry.unsaved;
    const lacking = entry.lacking();
    return change(study, async (yes) => {
      if (lacking.length > 0) throw new Refused({ text: say("results.own_lacks"), hint: say("results.own_lacks_hint") }, lacking);
      const outcome = await study.call("record", { rows: Entry.request(drafts), yes }, seen);
      study.drafts.forget(drafts);
      return outcome;
    });
  };
  const discard = () => {
    if (!confirm(say("results.discard_sure"))) return;
    study.drafts.forget(entry.unsaved);
    study.refusal = null;
    study.redraw();
  };
  const saveButton = h("button.primary", { id: "save-results", onclick: save }, say("results.save"));
  const unsaved = h("div.row", { id: "unsaved-results" });
  const show = () => {
    saveButton.disabled = entry.unsaved.length === 0;
    fill(unsaved, !saveButton.disabled && [h("span.small", {}, say("results.unsaved")), h("button.quiet", { id: "discard", onclick: discard }, say("results.discard"))]);
  };
  // A question is about the entries as they were when it was asked.
  const edited = () => {
    show();
    if (study.refusal?.problem.code !== "record_needs_consent") return;
    study.refusal = null;
    document.getElementById("refusal")?.remove();
  };
  const entry = new Entry(study, ledger, { edited, upload });
  show();
  const showAll = (on) => {
    study.showAll = on;
    study.redraw();
  };
  const reverse = (action) => {
    const onclick = () => confirm(ledger[action]) && change(study, () => study.call(action, {}, seen));
    return ledger[action] && h("button", { id: action, onclick }, say(`results.${action}`));
  };
  const relabel = h("button", { id: "relabel", onclick: () => change(study, () => study.call("relabel", {}, seen)) }, say("results.relabel"));
  return card(say("results.title"), say(entry.rows.length ? "results.lead" : "results.all_in"),
    message(ledger.problem), RELABELLED.includes(ledger.problem?.code) && relabel,
    entry.rows.length > 0 && entry.table(), refusal(study),
    h("div.row", {}, saveButton, fileButton("button", "upload-results", say("results.upload"), upload),
      h("button", { id: "add-own", onclick: () => entry.addOwn() }, say("results.own")), unsaved),
    h("div.row.spread", {},
      h("label.check", {}, ledger.rows.length > 0 && [tick({ id: "show-all" }, study.showAll, showAll), say("results.show_all")]),
      h("div.row", {}, reverse("undo"), reverse("redo"))));
}

function roundsCard(study) {
  const rounds = h("section.card", { id: "rounds", "aria-busy": "true" }, h("p.lead", {}, say("results.scoring")));
  study.call("rounds").then(({ html, problem }) => {
    rounds.removeAttribute("aria-busy");
    fill(rounds, html ? sections(html) : message(problem));
  });
  return rounds;
}

export async function experimentsPage(study) {
  // Typed results stay in view while the server is away.
  const ledger = await study.call("ledger").catch((error) => {
    if (!study.ledger || !["server_gone", "wrong_token"].includes(error.problem?.code)) throw error;
    warn(error.problem);
    return study.ledger;
  });
  study.ledger = ledger;
  const last = study.lastChange?.html[document.documentElement.lang];
  return [
    batchCard(study, ledger),
    ledger.results.length > 0 && resultsCard(study, ledger),
    last && h("section.card", { id: "last-change" }, sections(last)),
    !ledger.problem && ledger.rows.some((row) => row.state !== "waiting") && roundsCard(study),
  ];
}
