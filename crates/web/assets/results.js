// The pages that show what a run found: the report, and the process window.

import { card, choice, field, fill, h, message, sections, table, vacancy } from "./elements.js";
import { aimBoxes, targetBox } from "./goals.js";
import { recall, remember } from "./memory.js";
import { say } from "./server.js";

export function notRunYet(study) {
  return vacancy(say("report.none"), say("report.none_lead"), study.runButton("run-first"));
}

export async function reportPage(study) {
  await study.refresh();
  if (!study.view.report) return notRunYet(study);
  const download = (id, name, label) => h("a.button", { id, href: study.file(name), download: true }, label);
  return [
    h("div.row.spread.toolbar", {}, study.staleness(), h("div.row", {},
      download("download-report", "report", say("report.download")), download("download-model", "model", say("report.model")))),
    h("iframe", { id: "report", title: say("page.report"), sandbox: "", src: study.file("report") }),
  ];
}

export async function windowPage(study) {
  await study.refresh();
  if (!study.view.report) return notRunYet(study);
  const result = h("section.card", { id: "window", "aria-live": "polite" }, h("p.lead", {}, say("window.working")));
  let asked = 0;
  let probability = recall(study.name, "chance") ?? "0.9";
  const download = (name, label) =>
    h("a.button", { id: `download-${name}`, href: study.file(name, { chance: Number(probability) }), download: true }, label);
  const find = async () => {
    const mine = ++asked;
    const limited = Object.values(study.spec.targets).some((target) => (target.at_least ?? target.at_most ?? target.within) != null);
    if (study.refused || !limited) {
      result.removeAttribute("aria-busy");
      return fill(result, message(study.refused) ?? h("p.lead", {}, say("window.needs_limit")));
    }
    result.setAttribute("aria-busy", "true");
    const { html, problem } = await study.call("window", { chance: Number(probability) });
    if (mine !== asked) return;
    result.removeAttribute("aria-busy");
    const downloads = h("div.row", {}, download("window", say("window.download")), download("window-runs", say("window.download_runs")));
    fill(result, html ? [sections(html), downloads] : message(problem));
  };
  const hasAim = (header) => study.entry("targets", header).aim != null;
  const aim = (header) => h("div.row.tight", {}, hasAim(header) && aimBoxes(study, header));
  const row = ({ header, measured }) =>
    [h("th", { scope: "row" }, header), h("span.small", {}, measured), aim(header), targetBox(study, header, "at_least"), targetBox(study, header, "at_most")];
  const targets = study.view.properties.filter(({ header }) => study.entry("targets", header));
  const chances = ["0.5", "0.7", "0.8", "0.9", "0.95", "0.99"].map((share) => [share, `${share * 100}%`]);
  const chance = choice({ id: "probability" }, chances, probability, (share) => {
    probability = share;
    remember(study.name, "chance", share);
    find();
  });
  study.checked = find;
  find();
  const headers = [say("goals.property"), say("goals.measured"), targets.some(({ header }) => hasAim(header)) && say("goals.aim"), say("goals.at_least"), say("goals.at_most")];
  return [
    study.staleness(),
    card(say("window.title"), say("window.lead"), h("div.row.spread", {}, table(headers, targets.map(row)), field(say("window.probability"), chance))),
    result,
  ];
}
