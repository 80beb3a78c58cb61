// A newer table: what changed in it, and where the settings of the columns that are gone should go.

import { card, choice, field, fileButton, h, table } from "./elements.js";
import { say } from "./server.js";

/** Without a file, it mends the settings for the table that the study has. */
async function replace(study, file, choices = {}) {
  await study.flush();
  const seen = { revision: study.view.revision };
  const changes = await (file ? study.send("replace", file, choices, seen) : study.call("replace", choices, seen));
  study.replacement = { file, changes };
  if (changes.done) await study.revert();
  else await study.redraw("apply-replacement");
}

export function replaceButton(study, selector, label) {
  return fileButton(selector, "replace", label, (file) => replace(study, file));
}

export function mendButton(study) {
  const isStuck = [study.view.reading_problem, study.view.problem].some((problem) => ["unknown_column", "unknown_sheet"].includes(problem?.code));
  return isStuck && h("button", { id: "mend", onclick: () => replace(study, null) }, say("replace.mend"));
}

function summary({ rows: [before, now], gone, added }) {
  const lines = [
    before != null && now != null && say("replace.rows", { before, now }),
    gone.length > 0 && say("replace.gone", { names: gone.join(", ") }),
    added.length > 0 && before != null && say("replace.added", { names: added.join(", ") }),
  ];
  return h("div", {}, lines.filter(Boolean).map((line) => h("p", {}, line)));
}

export function replacementCard(study) {
  if (!study.replacement) return null;
  const { file, changes } = study.replacement;
  const close = () => {
    study.replacement = null;
    study.redraw("next");
  };
  if (changes.done) return file && card(say("replace.done"), null, summary(changes), h("button", { onclick: close }, say("dismiss")));
  const { lost_sheet, sheet, sheets, stranded, added } = changes;
  const moves = Object.fromEntries(stranded.map(({ header, guess }) => [header, guess]));
  const places = [...added.map((header) => [header, header]), ["", say("replace.drop")]];
  const row = ({ header, guess, formulas }, at) => [
    h("th", { scope: "row" }, header),
    choice({ id: `move-${at}`, "aria-label": header }, places, guess ?? "", (chosen) => (moves[header] = chosen || null)),
    h("span.small", {}, formulas.join("; ")),
  ];
  const sheetChoice = choice({ id: "new-sheet" }, sheets.map((name) => [name, name]), sheet, (name) => replace(study, file, { sheet: name }));
  return card(say("replace.title"), say("replace.lead"), file && summary(changes),
    lost_sheet && sheets.length > 1 && field(say("replace.sheet", { name: lost_sheet }), sheetChoice),
    stranded.length > 0 && table([say("replace.column"), say("replace.move_to"), say("replace.formulas")], stranded.map(row)),
    h("div.row", {},
      h("button.primary", { id: "apply-replacement", onclick: () => replace(study, file, { sheet: lost_sheet && sheet, moves }) }, say("replace.apply")),
      h("button", { onclick: close }, say("cancel"))));
}
