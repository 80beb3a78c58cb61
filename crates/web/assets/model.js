// Uses of the model besides a run: predicting another table, and comparing it with its rivals.

import { card, fileButton, h, sections, tick, warn } from "./elements.js";
import { items, optionBox } from "./forms.js";
import { say } from "./server.js";

function shown(id, result) {
  return result && h("section.card", { id }, sections(result.html[document.documentElement.lang]));
}

function predictCard(study) {
  const form = (study.layout ??= {});
  const pair = (text) => [text.split("=")[0], text.split("=").slice(1).join("=")];
  const layout = () => ({ sheet: form.sheet?.trim() || null, columns: items(form.columns).map(pair), unknown: items(form.unknown), using: items(form.using), fill_down: !!form.fillDown });
  const otherwise = h("details", { id: "layout", open: !!form.isOpen, ontoggle: ({ target }) => (form.isOpen = target.open) },
    h("summary", {}, say("analysis.layout")),
    h("div.row", {}, ["sheet", "columns", "unknown", "using"].map((name) => optionBox(form, name)),
      h("label.check", {}, tick({ id: "layout-fill-down" }, form.fillDown, (on) => (form.fillDown = on)), say("analysis.fill_down"))));
  const predict = async (file) => {
    warn(null);
    study.predictions = null;
    await study.send("predict", file, layout()).then((found) => (study.predictions = found)).finally(() => study.redraw());
  };
  const download = h("a.button", { id: "download-predictions", href: study.file("predictions"), download: true }, say("model.download"));
  return card(say("model.predict"), say("model.predict_lead"), h("div.row", {},
    study.view.report ? fileButton("button.primary", "upload-rows", say("home.choose"), predict) : study.runButton("run-first"),
    study.predictions && download), otherwise);
}

function compareCard(study) {
  const form = (study.contest ??= {});
  const rows = optionBox(form, "test", { pattern: "[\\d\\s,，]*" });
  const compare = async () => {
    if (!rows.control.reportValidity()) return;
    const result = await study.start("compare", { variants: items(form.variants), test: items(form.test, /[\s,，]/).map(Number) });
    if (result) study.comparison = { ...result, revision: study.view.revision };
    await study.redraw();
  };
  return card(say("model.compare"), say("model.compare_lead"),
    h("div.row", {}, optionBox(form, "variants", { size: 48 }), rows, study.jobButton("compare", say("model.compare"), compare)));
}

export async function modelPage(study) {
  await study.refresh();
  return [
    study.staleness(),
    predictCard(study),
    shown("predictions", study.predictions),
    compareCard(study),
    study.comparison?.revision === study.view.revision && shown("comparison", study.comparison),
  ];
}
