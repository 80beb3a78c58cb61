// Results that were typed and are not saved yet. They outlast a visit to another study, and a reload.

import { recall, remember, transfer } from "./memory.js";

const all = new Map();

/** The status is kept like a cell, under a header that no column can have. */
export const STATUS = "";

export class Drafts {
  /** From `[id, specimen, header]`, as JSON, to the text. */
  #texts;

  static of(study) {
    if (!all.has(study)) all.set(study, new Drafts(study));
    return all.get(study);
  }

  static any() {
    return [...all.values()].some((drafts) => drafts.#texts.size > 0);
  }

  /** For a study that is renamed or, with null, removed. All else that the tab remembers of it goes along. */
  static transfer(study, to) {
    all.delete(study);
    all.delete(to);
    transfer(study, to);
    if (to != null) Drafts.of(to);
  }

  constructor(study) {
    this.study = study;
    this.#texts = new Map(recall(study, "drafts"));
  }

  get({ id, specimen }, header) {
    return this.#texts.get(JSON.stringify([id, specimen, header]));
  }

  /** `undefined` forgets it. */
  set({ id, specimen }, header, text) {
    const place = JSON.stringify([id, specimen, header]);
    if (text === undefined) this.#texts.delete(place);
    else this.#texts.set(place, text);
    remember(this.study, "drafts", [...this.#texts]);
  }

  list() {
    return [...this.#texts].map(([place, text]) => {
      const [id, specimen, header] = JSON.parse(place);
      return { id, specimen, header, text };
    });
  }

  /** Forgets those of a list that have not been typed over since it was made. */
  forget(list) {
    list.filter((draft) => this.get(draft, draft.header) === draft.text).forEach((draft) => this.set(draft, draft.header, undefined));
  }
}
