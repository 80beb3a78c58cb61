// The loop: ask for a batch, take in its results, and see the rounds so far.

import { card, choice, field, fileButton, fill, h, message, numberBox, sections, tick } from "./elements.js";
import { Refused, say } from "./server.js";

function batchCard(study, ledger) {
  const kind = study.view.ready ? "suggest" : "design";
  study.count ??= kind === "design" ? 12 : 8;
  const count = numberBox({ id: "count", min: 1, max: 500, step: 1, required: true }, study.count, (value) => (study.count = value));
  const ask = study.jobButton("suggest", say(`batch.${kind}`), async () => {
    if (!count.reportValidity()) return;
    study.lastChange = (await study.start(kind, { count: study.count })) ?? study.lastChange;
    await study.redraw();
  });
  const download = (name, label) => h("a.button", { id: `download-${name}`, href: study.file(name), download: true }, label);
  return card(say(`batch.${kind}_title`), say(`batch.${kind}_lead`), h("div.row.spread", {},
    h("div.row", {}, field(say("batch.count"), count), ask),
    h("div.row", {}, ledger.sheets.slice(-3).map((round) => download(`round-${round}`, say("batch.download", { round }))),
      ledger.rows.length > 0 && download("experiments", say("batch.download_all")))));
}

/** Changes the ledger. If another tab got there first, this shows what it recorded and keeps what was typed here. */
async function change(study, action, body, parameters) {
  try {
    study.lastChange = await study.call(action, body, parameters);
    if (action === "record") study.drafts.clear();
  } catch (error) {
    if (error instanceof Refused && error.problem.code === "ledger_changed") await study.redraw();
    throw error;
  }
  await study.refresh();
  await study.redraw();
}

/** The table to type into. What is typed stays in `study.drafts`, by row and header, until it is saved. */
class Entry {
  constructor(study, ledger) {
    Object.assign(this, { study, ledger });
    this.rows = ledger.rows.filter((row) => study.showAll || row.pending || study.drafts.has(row.key));
    this.headers = [...ledger.results, ...ledger.inputs];
    this.boxes = this.rows.map((row, down) => this.headers.map((header, across) => this.box(row, header, down, across)));
  }

  value(row, header) {
    return this.study.drafts.get(row.key)?.get(header) ?? row.cells[header] ?? "";
  }

  type(row, header, text) {
    const { drafts } = this.study;
    drafts.set(row.key, (drafts.get(row.key) ?? new Map()).set(header, text));
    document.getElementById("save-results").disabled = false;
  }

  box(row, header, down, across) {
    const value = this.value(row, header);
    const isResult = across < this.ledger.results.length;
    const box = h(value === (row.cells[header] ?? "") ? "input" : "input.edited", {
      type: "text", value, autocomplete: "off", size: Math.max(isResult ? 9 : 3, value.length),
      "aria-label": `${row.id}: ${header}`, "data-result": isResult && header,
      oninput: () => {
        box.classList.add("edited");
        this.type(row, header, box.value);
      },
      onkeydown: (event) => {
        const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (step && !event.isComposing) this.boxes[down + step]?.[across].focus();
      },
      onpaste: (event) => this.paste(event, down, across),
    });
    return box;
  }

  /** A block of cells fills down and across from here. One with the sheet's header is taken in as a whole sheet. */
  paste(event, down, across) {
    const text = event.clipboardData.getData("text/plain");
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
    if (lines.length === 1 && lines[0].length === 1) return;
    event.preventDefault();
    if (lines[0].includes("id")) return void this.upload(new File([text], "pasted.tsv"));
    // Results never spill into the inputs beside them, and nothing pasted is dropped in silence.
    const room = (across < this.ledger.results.length ? this.ledger.results : this.headers).length - across;
    if (down + lines.length > this.rows.length || lines.some((cells) => cells.length > room)) {
      return void Promise.reject(new Refused({ text: say("results.paste_too_large"), hint: say("results.paste_hint") }));
    }
    lines.forEach((cells, i) => cells.forEach((cell, j) => {
      const box = this.boxes[down + i][across + j];
      box.value = cell.trim();
      box.dispatchEvent(new Event("input"));
    }));
  }

  upload(file) {
    return change(this.study, "record-file", file, { name: file.name, revision: this.ledger.revision });
  }

  /** All the specimens of an edited experiment are sent, since they are told apart by their order. */
  save() {
    const headers = [...this.headers, this.ledger.status].filter(Boolean);
    const edited = new Set(this.ledger.rows.filter((row) => this.study.drafts.has(row.key)).map((row) => row.id));
    const rows = this.ledger.rows.filter((row) => edited.has(row.id)).map((row) => [row.id, ...headers.map((header) => this.value(row, header))]);
    return change(this.study, "record", { headers: ["id", ...headers], rows }, { revision: this.ledger.revision });
  }

  row(row, boxes) {
    const { results, status } = this.ledger;
    const states = [["", row.pending ? say("results.pending") : say("results.measured")], ["failed", say("results.failed")], ["skipped", say("results.skipped")]];
    const set = (state) => this.type(row, status, state || "pending");
    const saved = (header) => row.cells[header] && this.value(row, header) !== row.cells[header] && h("span.small", {}, say("results.was", { value: row.cells[header] }));
    return h("tr", {}, h("th", { scope: "row" }, row.id),
      results.map((header, at) => h("td.result", {}, boxes[at], saved(header) || h("span.small", {}, row.predicted[header]))),
      status && h("td", {}, choice({ "aria-label": `${row.id}: ${say("results.state")}` }, states, this.value(row, status), set)),
      boxes.slice(results.length).map((box) => h("td", {}, box)));
  }

  table() {
    const { results, inputs, status } = this.ledger;
    const head = (selector) => (text) => h(selector, { scope: "col" }, text);
    return h("div.scroll", {}, h("table.entry", {},
      h("thead", {}, h("tr", {}, head("th")(say("results.id")), results.map(head("th.result")), status && head("th")(say("results.state")), inputs.map(head("th")))),
      h("tbody", {}, this.rows.map((row, at) => this.row(row, this.boxes[at])))));
  }
}

function resultsCard(study, ledger) {
  const entry = new Entry(study, ledger);
  const showAll = (on) => {
    study.showAll = on;
    study.redraw();
  };
  const undo = () => confirm(ledger.undo) && change(study, "undo", {}, { revision: ledger.revision });
  return card(say("results.title"), say(entry.rows.length ? "results.lead" : "results.all_in"), entry.rows.length > 0 && entry.table(),
    h("div.row.spread", {},
      h("div.row", {},
        h("button.primary", { id: "save-results", disabled: study.drafts.size === 0, onclick: () => entry.save() }, say("results.save")),
        fileButton("button", "upload-results", say("results.upload"), (file) => entry.upload(file))),
      h("div.row", {},
        h("label.check", {}, tick({ id: "show-all" }, study.showAll, showAll), say("results.show_all")),
        h("button", { id: "undo", onclick: undo }, say("results.undo")))));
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
  const ledger = await study.call("ledger");
  const last = study.lastChange?.html[document.documentElement.lang];
  return [
    batchCard(study, ledger),
    ledger.rows.length > 0 && resultsCard(study, ledger),
    last && h("section.card", { id: "last-change" }, sections(last)),
    ledger.rows.some((row) => !row.pending) && roundsCard(study),
  ];
}
