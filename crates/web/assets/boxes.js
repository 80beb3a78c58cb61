// Boxes for the settings' numbers. The server reads them, as it reads cells. Until it can, the text stays, marked.

import { fill, h, textBox } from "./elements.js";

/** As a box shows it. */
export function written(value) {
  return [value ?? []].flat().join("; ");
}

export class Boxes {
  /** By id: those not read yet, and those with a problem. */
  #typed = new Map();
  /** By id: marks the box that is on the page now. */
  #marks = new Map();

  constructor(edited) {
    this.edited = edited;
  }

  /**
   * `set` takes the number, or null, and may answer with what is still missing. That holds until any box of the same
   * `pair` is set again. `holds` is `numbers` or `levels` for a list, and `header` tells the unit.
   */
  number(attributes, value, set, { header, holds, pair } = {}) {
    const { id, "aria-label": label } = attributes;
    const note = h("span.reading");
    const box = textBox({ class: holds ? null : "number", ...attributes }, this.#typed.get(id)?.text ?? written(value), (text) => {
      this.#typed.set(id, { header, holds, pair, label, set, text });
      this.edited();
    });
    const mark = ({ problem, shown }) => {
      box.setAttribute("aria-invalid", Boolean(problem));
      fill(note, !problem && shown && shown !== box.value.trim() && `= ${shown}`);
    };
    this.#marks.set(id, mark);
    mark(this.#typed.get(id) ?? {});
    return h("span.box", {}, box, note);
  }

  /** `ask` has the server read a list of texts. With `again`, problems are worded afresh. */
  async read(ask, again = false) {
    const unread = [...this.#typed].filter(([, typed]) => again || !typed.problem);
    if (unread.length === 0) return;
    const readings = await ask(unread.map(([, { header, holds, text }]) => ({ header, holds, text })));
    unread.forEach(([id, typed], at) => this.#typed.get(id) === typed && this.#take(id, typed, readings[at]));
  }

  #take(id, typed, { value, problem }) {
    for (const [other, { pair, lacks }] of problem ? [] : this.#typed) {
      if (other !== id && lacks && pair != null && pair === typed.pair) this.#forget(other);
    }
    typed.lacks = problem ? null : typed.set(value);
    typed.problem = problem ?? (typeof typed.lacks === "string" ? { text: typed.lacks } : null);
    if (!typed.problem) this.#typed.delete(id);
    this.#marks.get(id)({ problem: typed.problem, shown: written(value) });
  }

  #forget(id) {
    this.#typed.delete(id);
    this.#marks.get(id)({});
  }

  /** Forgets the boxes that a page no longer has. */
  prune(page) {
    [...this.#typed.keys()].filter((id) => !page.some((part) => part.querySelector(`#${CSS.escape(id)}`))).forEach((id) => this.#forget(id));
  }

  get problem() {
    const typed = [...this.#typed.values()].find(({ problem }) => problem);
    return typed && { ...typed.problem, place: typed.label };
  }
}
