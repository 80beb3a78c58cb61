// Results that were typed and are not saved yet. They outlast a visit to another study, and a reload.

const all = new Map();

/** The status is kept like a cell, under a header that no column can have. */
export const STATUS = "";

export class Drafts {
  /** From `[id, specimen, header]`, as JSON, to the text. */
  #texts;

  static of(study) {
    if (!all.has(study)) all.set(study, new Drafts(`drafts/${study}`));
    return all.get(study);
  }

  static any() {
    return [...all.values()].some((drafts) => drafts.#texts.size > 0);
  }

  constructor(key) {
    this.key = key;
    this.#texts = new Map(JSON.parse(sessionStorage.getItem(key)));
  }

  get({ id, specimen }, header) {
    return this.#texts.get(JSON.stringify([id, specimen, header]));
  }

  /** `undefined` forgets it. */
  set({ id, specimen }, header, text) {
    const place = JSON.stringify([id, specimen, header]);
    if (text === undefined) this.#texts.delete(place);
    else this.#texts.set(place, text);
    sessionStorage.setItem(this.key, JSON.stringify([...this.#texts]));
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
