// The open study: its spec as it is being edited, the server's view of it, and its job.

import { Boxes } from "./boxes.js";
import { Drafts } from "./drafts.js";
import { fill, h, message, warn } from "./elements.js";
import { Refused, address, call, say } from "./server.js";

const TYPING_PAUSE = 300;
const POLLING_PAUSE = 200;

export class Study {
  /** Called after each check of the spec, by the page that is showing. */
  checked = () => {};
  /** Called whenever what is saved and what is not may have changed, likewise. */
  showSaving = () => {};
  #saving = Promise.resolve();
  #timer = null;
  #dirty = false;
  #underWay = false;
  /** What a change of role or goal took away, to be given back if the change is taken back. */
  #shelf = new Map();
  #staleLine = h("div.stale");
  /** Names the files that the latest run could not replace. */
  #runNotice = null;
  /** Why the last save did not get through. */
  failure = null;
  boxes = new Boxes(() => this.typed(() => {}));

  /** `saved` is called after each attempt to save. */
  constructor(name, redraw, saved) {
    Object.assign(this, { name, redraw, saved, job: null, drafts: Drafts.of(name), halfRanges: new Map() });
  }

  call(action, body, parameters) {
    return call(action, { study: this.name, ...parameters }, body);
  }

  /** Sends a file, with what would otherwise be the body beside it. */
  send(action, file, options = {}, parameters = {}) {
    return this.call(action, file, { name: file.name, options: JSON.stringify(options), ...parameters });
  }

  file(name, options) {
    return address("/file", { study: this.name, name, options: options && JSON.stringify(options) });
  }

  link(page) {
    return `#${encodeURIComponent(this.name)}/${page}`;
  }

  /** What is wrong with an entry that is on screen and not in the file. */
  get refused() {
    return this.boxes.problem ?? (this.view.saved ? null : this.view.problem);
  }

  /** Whether a change waits to be saved. */
  get isSaving() {
    return this.#dirty || this.#underWay;
  }

  get unsaved() {
    return this.isSaving || this.refused != null;
  }

  /** Takes the study as its file has it, unless that would lose something that is only on screen. */
  async load() {
    await this.flush();
    if (this.view && this.refused) {
      await this.boxes.read((texts) => this.call("read", texts), true);
      this.#dirty = true;
      return this.flush();
    }
    this.view = await this.call("open");
    this.spec = this.view.spec;
  }

  /** Gives up what is not saved. */
  async revert() {
    await this.#saving;
    this.view = await this.call("open");
    this.spec = this.view.spec;
    this.#dirty = false;
    this.failure = null;
    this.boxes.prune([]);
    this.halfRanges.clear();
    warn(null);
    await this.redraw();
  }

  /** The name under which a section of the spec has this column, however it is spelt there. */
  key(names, header) {
    return names.find((name) => name === header || this.view.aliases[name] === header);
  }

  /** The header of the input or property that a typed name means, with or without its unit; or else that name. */
  spelt(typed) {
    const same = (name) => name.trim().toLowerCase() === typed.toLowerCase();
    const headers = [...this.view.variables, ...this.view.properties].map(({ header }) => header);
    if (headers.includes(typed)) return typed;
    return headers.find(same) ?? headers.find((header) => same(header.replace(/[(（].*/, ""))) ?? typed;
  }

  /** The entry for a column in a section of the spec, such as `targets`. */
  entry(section, header) {
    const key = this.key(Object.keys(this.spec[section]), header);
    return key == null ? undefined : this.spec[section][key];
  }

  /** Sets an entry, or with `undefined` removes it. */
  put(section, header, entry) {
    const key = this.key(Object.keys(this.spec[section]), header) ?? header;
    if (entry === undefined) delete this.spec[section][key];
    else this.spec[section] = { ...this.spec[section], [key]: entry };
  }

  /** Keeps `value` under this name if there is one, and gives what is kept. */
  shelved(name, value) {
    if (value != null) this.#shelf.set(name, value);
    return this.#shelf.get(name);
  }

  /** Takes a column out of every role, and gives it one. It gets what it last had in that role, or else `fresh`. */
  assign(header, role, fresh = {}) {
    const { table } = this.spec;
    const sections = { input: "inputs", condition: "conditions", property: "targets" };
    for (const section of Object.values(sections)) {
      const kept = this.shelved(`${section}/${header}`, this.entry(section, header));
      this.put(section, header, section === sections[role] ? (kept ?? fresh) : undefined);
    }
    for (const list of ["ignore", "result", "condition", "only_input"]) table[list] = table[list].filter((name) => !this.key([name], header));
    if (role === "input" && table.only_input.length > 0) table.only_input.push(header);
    const displaced = `group before/${header}`;
    if (table.group != null && this.key([table.group], header)) table.group = this.shelved(displaced) || null;
    if (role === "group") this.shelved(displaced, table.group ?? "");
    if (role === "ignored") table.ignore.push(header);
    if (role === "group") table.group = header;
  }

  /** For typing: saves after a pause, and leaves the page as it is. */
  typed(change) {
    change(this.spec);
    this.#dirty = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush().catch(() => {}), TYPING_PAUSE);
    this.saved();
  }

  /** For a change that alters the page: saves at once, and draws it again. */
  async changed(change, focus) {
    this.typed(change);
    await this.flush().then(() => this.redraw(focus), () => {});
  }

  /** Saves run one after another, each on the revision that the last one gave. One that fails is tried again by the next. */
  flush() {
    const save = async () => {
      if (!this.#dirty) return;
      this.#dirty = false;
      this.#underWay = true;
      try {
        await this.boxes.read((texts) => this.call("read", texts));
        this.view = await this.call("save", { spec: this.spec, revision: this.view.revision });
        this.failure = null;
      } catch (error) {
        this.#dirty = true;
        this.failure = error.problem ?? { text: String(error) };
        throw error;
      } finally {
        this.#underWay = false;
        this.saved();
      }
      this.staleness();
      this.checked();
    };
    const saved = this.#saving.then(save);
    this.#saving = saved.catch(() => {});
    return saved;
  }

  /** Starts a job on the spec as this tab shows it. Gives its result. */
  async start(action, options = {}, file = null) {
    await this.flush();
    if (this.refused) throw new Refused(this.refused);
    warn(null);
    const request = { ...options, revision: this.view.revision };
    return this.follow(await (file ? this.send(action, file, request) : this.call(action, request)));
  }

  /** Shows a job's progress until it ends. Gives its result, or nothing if it was cancelled. */
  async follow(job) {
    const [bar, stage] = [h("progress", { "aria-label": say(`job.${job.kind}`) }), h("span.stage")];
    const cancel = h("button", { id: "cancel", onclick: () => this.call("cancel", { id: job.id }) }, say("cancel"));
    const panel = h("div", {}, h("strong", {}, say(`job.${job.kind}`)), stage, bar, cancel);
    document.getElementById("job").append(panel);
    this.#setJob(job);
    try {
      while (job.running) {
        stage.textContent = job.stage ?? "";
        if (job.share > 0 && job.share < 1) bar.value = job.share;
        else bar.removeAttribute("value");
        await new Promise((resume) => setTimeout(resume, POLLING_PAUSE));
        job = await this.call("job", { id: job.id });
      }
      await this.refresh();
    } finally {
      panel.remove();
      this.#setJob(null);
    }
    if (job.problem && job.problem.code !== "cancelled") throw new Refused(job.problem);
    return job.result;
  }

  /** Takes in what a job or a result changed. The spec and its revision stay as this tab has them. */
  async refresh() {
    const { report, ready } = await this.call("open");
    Object.assign(this.view, { report, ready });
    this.staleness();
  }

  #setJob(job) {
    this.job = job;
    document.querySelectorAll("button.starts-job").forEach((button) => (button.disabled = job != null));
  }

  /** A button that waits while a job is under way. */
  jobButton(id, label, onclick) {
    return h("button.primary.starts-job", { id, disabled: this.job != null, onclick }, label);
  }

  runButton(id, label = say("run"), page = null) {
    return this.jobButton(id, label, async () => {
      const from = location.hash;
      const run = await this.start("run");
      if (!run) return;
      this.#runNotice = run.notice;
      this.staleness();
      // Someone who has moved on to another page meanwhile is left there.
      if (page && location.hash === from && from !== this.link(page)) location.hash = this.link(page);
      else if (!document.activeElement.matches("form input")) await this.redraw();
    });
  }

  /** A line that offers a new run, if the study has changed since the last. It keeps itself up to date. */
  staleness() {
    const line = [h("span", {}, say("stale")), this.runButton("run-again", say("run_again"))];
    return fill(this.#staleLine, this.view.report === "stale" ? line : message(this.#runNotice, "note"));
  }
}
