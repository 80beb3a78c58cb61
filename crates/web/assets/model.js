// Uses of the model besides a run: predicting another table, and comparing it with its rivals.

import { card, fileButton, h, sections, warn } from "./elements.js";
import { say } from "./server.js";

function shown(id, result) {
  return result && h("section.card", { id }, sections(result.html[document.documentElement.lang]));
}

function predictCard(study) {
  const predict = async (file) => {
    warn(null);
    study.predictions = null;
    await study.send("predict", file).then((found) => (study.predictions = found)).finally(() => study.redraw());
  };
  const download = h("a.button", { id: "download-predictions", href: study.file("predictions"), download: true }, say("model.download"));
  return card(say("model.predict"), say("model.predict_lead"), h("div.row", {},
    study.view.report ? fileButton("button.primary", "upload-rows", say("home.choose"), predict) : study.runButton("run-first"),
    study.predictions && download));
}

function compareCard(study) {
  const compare = async () => {
    const result = await study.start("compare");
    if (result) study.comparison = { ...result, revision: study.view.revision };
    await study.redraw();
  };
  return card(say("model.compare"), say("model.compare_lead"), study.jobButton("compare", say("model.compare"), compare));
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
