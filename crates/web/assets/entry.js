// The table to type results into. A box shows what the ledger holds, or else is yellow.

import { cellsOf, isWholeSheet, place } from "./clipboard.js";
import { STATUS } from "./drafts.js";
import { choice, fill, h, removeButton, warn } from "./elements.js";
import { say } from "./server.js";

const OPEN = ["waiting", "incomplete"];
/** An experiment of the user's own that is not in the ledger yet has this status among the drafts. */
const NEW = "planned";

function stored(row, header) {
  if (header === STATUS) return row.state;
  return Object.hasOwn(row.cells, header) ? row.cells[header] : "";
}

export class Entry {
  /** `edited` is called whenever a draft changes, and `upload` with a whole sheet that is pasted. */
  constructor(study, ledger, { edited, upload }) {
    Object.assign(this, { study, ledger, edited, upload, drafts: study.drafts, boxes: new Map() });
    const rowOf = ({ id, specimen }) => ledger.rows.find((row) => row.id === id && row.specimen === specimen);
    // A save whose answer never arrived, or another tab, may have stored just what was typed.
    this.drafts.forget(this.drafts.list().filter((draft) => rowOf(draft) && [stored(rowOf(draft), draft.header), NEW].includes(draft.text)));
    const drafts = this.drafts.list();
    const own = drafts.filter(({ header, text }) => header === STATUS && text === NEW);
    // A round is shown whole, so that a column copied from its sheet lines up.
    const family = (row) => row.round ?? row.id;
    const shown = new Set([...ledger.rows.filter((row) => OPEN.includes(row.state)), ...drafts.map(rowOf).filter(Boolean)].map(family));
    this.rows = [
      ...ledger.rows.filter((row) => study.showAll || shown.has(family(row))),
      ...own.map(({ id }) => ({ id, specimen: 0, state: NEW, cells: {}, predicted: {} })),
    ];
  }

  /** Those of an undone round wait for its return. */
  get unsaved() {
    return this.drafts.list().filter(({ id, specimen }) => this.rows.some((row) => row.id === id && row.specimen === specimen));
  }

  /** Drafts as the server takes them: only what was typed. */
  static request(drafts) {
    const rows = Map.groupBy(drafts, ({ id, specimen }) => `${specimen}/${id}`).values();
    return [...rows].map((own) => ({
      id: own[0].id,
      specimen: own[0].specimen,
      status: own.find(({ header }) => header === STATUS)?.text,
      cells: Object.fromEntries(own.filter(({ header }) => header !== STATUS).map(({ header, text }) => [header, text])),
    }));
  }

  /** The id and header of each input that a new experiment needs and lacks. */
  lacking() {
    const needed = this.ledger.inputs.filter((input) => input.needed);
    const lacks = (row) => needed.filter(({ header }) => !this.drafts.get(row, header)?.trim()).map(({ header }) => [row.id, header]);
    return this.rows.filter((row) => row.state === NEW).flatMap(lacks);
  }

  addOwn() {
    const taken = new Set([...this.ledger.rows, ...this.rows].map(({ id }) => id.toLowerCase()));
    let number = 1;
    while (taken.has(`extra-${number}`)) number++;
    const row = { id: `extra-${number}`, specimen: 0 };
    this.drafts.set(row, STATUS, NEW);
    return this.study.redraw(this.#boxId(row, this.ledger.results[0]));
  }

  #boxId({ id, specimen }, header) {
    return `entry/${id}/${specimen}/${header}`;
  }

  #type(row, header, text) {
    this.drafts.set(row, header, text === stored(row, header) ? undefined : text);
    this.edited();
  }

  #cell(row, header, isResult) {
    const value = this.drafts.get(row, header) ?? stored(row, header);
    const note = h("span.small");
    const show = () => {
      const isEdited = box.value !== stored(row, header);
      const isRecorded = stored(row, header) !== "" && (isResult || row.state !== "waiting");
      box.classList.toggle("edited", isEdited);
      fill(note, isEdited && isRecorded ? say("results.was", { value: stored(row, header) }) : isResult && row.predicted[header]);
    };
    const isMarked = this.study.refusal?.entries.some(([id, column]) => id === row.id && column === header);
    const box = h("input", {
      id: this.#boxId(row, header), type: "text", value, autocomplete: "off", size: Math.max(isResult ? 9 : 3, value.length),
      "aria-label": `${row.id}: ${header}`, "aria-invalid": Boolean(isMarked) && "true", "data-result": isResult && header,
      oninput: () => {
        box.removeAttribute("aria-invalid");
        this.#type(row, header, box.value);
        show();
      },
      onkeydown: (event) => {
        const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
        const next = step && !event.isComposing && this.rows[this.rows.indexOf(row) + step];
        if (next) this.boxes.get(this.#boxId(next, header)).focus();
      },
      onpaste: (event) => this.#paste(event, row, header),
    });
    this.boxes.set(box.id, box);
    show();
    return h(isResult ? "td.result" : "td", {}, box, note);
  }

  async #paste(event, row, header) {
    const text = event.clipboardData.getData("text/plain");
    const lines = cellsOf(text);
    if (lines.length <= 1 && lines.flat().length <= 1) return;
    event.preventDefault();
    warn(null);
    if (isWholeSheet(lines)) return this.upload(new File([text], "pasted.tsv"));
    for (const [target, column, value] of place(lines, this, row, header)) {
      // A computed input has no box: it follows from the others.
      const box = this.boxes.get(this.#boxId(target, column));
      if (box) Object.assign(box, { value }).dispatchEvent(new Event("input"));
    }
  }

  #status(row) {
    if (row.state === NEW) {
      return removeButton(row.id, () => {
        this.drafts.forget(this.unsaved.filter(({ id }) => id === row.id));
        this.study.redraw("add-own");
      });
    }
    const states = [...new Set([row.state, "waiting", "failed", "skipped"])].map((state) => [state, say(`results.${state}`)]);
    const attributes = { id: this.#boxId(row, STATUS), "aria-label": `${row.id}: ${say("results.state")}` };
    const select = choice(attributes, states, this.drafts.get(row, STATUS) ?? row.state, (state) => {
      this.#type(row, STATUS, state);
      show();
    });
    const show = () => select.classList.toggle("edited", select.value !== row.state);
    show();
    return select;
  }

  #row(row) {
    const { results, inputs } = this.ledger;
    const input = ({ header, computed }) => (computed ? h("td.computed", {}, stored(row, header)) : this.#cell(row, header, false));
    const kind = row.state === NEW ? "new" : OPEN.includes(row.state) ? "open" : "finished";
    return h(`tr.${kind}`, {}, h("th", { scope: "row" }, row.id),
      results.map((header) => this.#cell(row, header, true)), h("td", {}, this.#status(row)), inputs.map(input));
  }

  table() {
    const { results, inputs } = this.ledger;
    const head = (text, selector = "th") => h(selector, { scope: "col" }, text);
    const heads = [head(say("results.id")), results.map((header) => head(header, "th.result")), head(say("results.state")), inputs.map(({ header }) => head(header))];
    return h("div.scroll", {}, h("table.entry", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, this.rows.map((row) => this.#row(row)))));
  }
}
