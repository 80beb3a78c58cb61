// Draws the header and the page that the address names.

import { analysisPage } from "./analysis.js";
import { dataPage } from "./data.js";
import { Drafts } from "./drafts.js";
import { fill, h, message, warn } from "./elements.js";
import { experimentsPage } from "./experiments.js";
import { goalsPage } from "./goals.js";
import { homePage } from "./home.js";
import { modelPage } from "./model.js";
import { profilerPage } from "./profiler.js";
import { reportPage, windowPage } from "./results.js";
import { showUnsaved } from "./saving.js";
import { Refused, language, say, speak } from "./server.js";
import { Study } from "./study.js";

const PAGES = {
  data: dataPage,
  goals: goalsPage,
  report: reportPage,
  analysis: analysisPage,
  profiler: profilerPage,
  experiments: experimentsPage,
  window: windowPage,
  model: modelPage,
};

const main = document.getElementById("main");
let study = null;
let page = null;
let drawings = 0;
/** The studies that were left with something unsaved, so that it is still there on return. */
const unsaved = new Map();

async function switchLanguage() {
  await speak(language === "zh" ? "en" : "zh");
  warn(null);
  await study?.load().catch(() => {});
  await draw("language");
}

function header() {
  const tab = (name) => h("a", { id: `tab-${name}`, href: study.link(name), "aria-current": name === page && "page" }, say(`page.${name}`));
  return [
    h("a.brand", { href: "#", title: say("all_studies") }, h("img", { src: "/assets/icon.svg", alt: "" }), "jominy"),
    study && h("span.study", { title: study.view.path }, study.view.title),
    study && h("nav", { "aria-label": say("steps") }, Object.keys(PAGES).map(tab)),
    h("div.tools", {},
      h("button.quiet", { id: "language", onclick: switchLanguage }, say("other_language")),
      study && study.runButton("run", say("run"), "report")),
  ];
}

/** The focus that a drawing asked for, which passes to any that overtakes it. */
let wantedFocus;

/** Keeps the keyboard's place: on the element of id `focus`, or else where it was. */
async function draw(focus) {
  const drawing = ++drawings;
  wantedFocus = focus ?? wantedFocus;
  if (study) study.checked = study.showSaving = () => {};
  const content = await (study ? PAGES[page](study) : homePage(draw)).catch((error) => {
    if (error instanceof Refused) return [study?.staleness(), message(error.problem)];
    throw error;
  });
  if (drawing !== drawings) return;
  const { id, selectionStart, selectionEnd } = document.activeElement;
  const halfAdded = [...main.querySelectorAll("input.adder")].map((box) => [box.id, box.value]);
  const scrolls = [...main.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  document.title = study ? `${study.view.title} · jominy` : "jominy";
  fill(document.getElementById("header"), header());
  const isSamePage = main.dataset.page === (page ?? "home");
  main.dataset.page = page ?? "home";
  fill(main, content);
  showUnsaved(study, page);
  if (isSamePage) main.querySelectorAll(".scroll").forEach((box, at) => box.scrollTo(...(scrolls[at] ?? [0, 0])));
  else scrollTo(0, 0);
  // A name that is being typed is in no setting yet, so the new page cannot know it.
  const typed = new Map(isSamePage ? halfAdded : []);
  main.querySelectorAll("input.adder").forEach((box) => (box.value = typed.get(box.id) ?? ""));
  const focused = document.getElementById(wantedFocus ?? id);
  wantedFocus = undefined;
  focused?.focus({ preventScroll: true });
  if (focused?.id === id && selectionStart != null) focused.setSelectionRange(selectionStart, selectionEnd);
}

async function open(name) {
  const saved = () => {
    if (study !== opened) return;
    study.showSaving();
    showUnsaved(study, page);
  };
  const opened = new Study(name, (focus) => study === opened && draw(focus), saved);
  await opened.load();
  study = opened;
}

async function route() {
  const [name, wanted] = location.hash.slice(1).split("/").map(decodeURIComponent);
  warn(null);
  await study?.flush().catch(() => {});
  if (name !== study?.name) {
    if (study?.unsaved) unsaved.set(study.name, study);
    study = unsaved.get(name) ?? null;
    unsaved.delete(name);
    if (name && !study) await open(name).catch(report);
    if (study?.view.job) study.follow(study.view.job).then(() => draw());
  }
  page = study && (Object.hasOwn(PAGES, wanted) ? wanted : study.view.report ? "report" : study.view.file ? "data" : "goals");
  await draw();
}

function report(error) {
  // A failed save has a bar of its own.
  if (error.problem && error.problem === study?.failure) return;
  warn(error instanceof Refused ? error.problem : { text: String(error) });
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refused) event.preventDefault();
  report(event.reason);
});
addEventListener("beforeunload", (event) => (study?.unsaved || unsaved.size > 0 || Drafts.any()) && event.preventDefault());
// A file dropped beside the target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
addEventListener("hashchange", route);
await speak(language);
await route();
