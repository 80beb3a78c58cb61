// The profiler's recipe: its moves, its locks and its way back.

import { recall, remember } from "./memory.js";
import { Refused } from "./server.js";

export class Recipe {
  /** The states before each step, the latest last. */
  #past = [];
  /** The input that is being dragged or typed into, and the state before that began. */
  #gesture = null;
  #next = [];
  #busy = false;

  /** As this tab last left it, if the model still has the same inputs. */
  static async open(study) {
    const start = await study.call("profile");
    const kept = recall(study.name, "recipe");
    const fits = kept && JSON.stringify(kept.columns) === JSON.stringify(start.columns);
    const { row, locked } = fits ? kept : { locked: [] };
    const profile = fits ? await study.call("profile", { row, locked }) : start;
    return Object.assign(new Recipe(), { study, start, profile, locked, changed: () => {} });
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /**
   * All the moves of one drag, or the keys of one number, start from the same recipe and are one step. A typed number
   * is taken exactly or not at all, and then stays locked. `refused` gets the nearest value that was possible.
   */
  move(variable, read, refused = null) {
    return this.#enqueue(variable, async () => {
      if (this.#gesture?.variable !== variable) this.#gesture = { variable, profile: this.profile, locked: this.locked };
      const before = this.#gesture;
      const value = await read();
      const isTyped = refused != null;
      const locks = isTyped && before.profile.inputs.find((input) => input.variable === variable).lockable;
      const locked = locks ? [...new Set([...before.locked, variable])] : before.locked;
      const profile = value != null && (await this.study.call("profile", { row: before.profile.row, locked, moves: [[variable, value]] }));
      const isTaken = profile && (!isTyped || Math.abs(profile.row[variable] - value) <= 1e-9 * Math.abs(value));
      if (profile && !isTaken) refused(value < 0 ? 0 : profile.row[variable]);
      if (this.#past.at(-1) === before) this.#past.pop();
      if (isTaken) this.#past.push(before);
      this.#become(isTaken ? { profile, locked } : before);
    });
  }

  endGesture() {
    return this.#enqueue(null, () => this.#become(this, null));
  }

  lock(variable, on) {
    return this.#step(() => ({ row: this.profile.row, locked: [...this.locked.filter((other) => other !== variable), ...(on ? [variable] : [])] }));
  }

  enter(formula) {
    return this.#step(() => ({ row: this.profile.row, locked: [], formula }));
  }

  reset() {
    return this.#step(() => ({ row: this.start.row, locked: [] }));
  }

  undo() {
    return this.#enqueue(null, () => this.#become(this.#past.pop() ?? this, null));
  }

  #step(request) {
    return this.#enqueue(null, async () => {
      const asked = request();
      const profile = await this.study.call("profile", asked);
      this.#past.push({ profile: this.profile, locked: this.locked });
      this.#become({ profile, locked: asked.locked }, null);
    });
  }

  #become({ profile, locked }, gesture = this.#gesture) {
    Object.assign(this, { profile, locked });
    this.#gesture = gesture;
    remember(this.study.name, "recipe", { columns: profile.columns, row: profile.row, locked });
    this.changed();
  }

  /** One request at a time. A move replaces a waiting move of the same input, so that a fast drag builds no queue. */
  async #enqueue(variable, work) {
    if (variable != null && this.#next.at(-1)?.variable === variable) this.#next.pop();
    this.#next.push({ variable, work });
    if (this.#busy) return;
    this.#busy = true;
    try {
      while (this.#next.length > 0) await this.#next.shift().work();
    } catch (error) {
      this.#next = [];
      if (error instanceof Refused) this.changed();
      throw error;
    } finally {
      this.#busy = false;
    }
  }
}
