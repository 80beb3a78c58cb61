// Says, on every page, when the settings on screen are not those in the study's file.

import { fill, h, message } from "./elements.js";
import { say } from "./server.js";

/** Why something is not saved, and the ways on. Null when all is saved. */
export function unsavedNote(study, withLink = false) {
  const { failure, refused } = study;
  if (!failure && !refused) return null;
  const button = (id, onclick) => h("button", { id, onclick }, say(`saving.${id}`));
  const ways = failure && failure.code !== "edited_elsewhere"
    ? button("retry", () => study.flush())
    : [!failure && withLink && h("a.button", { href: study.link("goals") }, say("saving.mend")), button("revert", () => study.revert())];
  return h("div.row.spread.unsaved", {},
    h("div", {}, h("strong", {}, say(failure ? "saving.failed" : "saving.refused")), message(failure ?? refused)), h("div.row", {}, ways));
}

/** The Goals page has a bar of its own. */
export function showUnsaved(study, page) {
  fill(document.getElementById("unsaved"), study && page !== "goals" && unsavedNote(study, true));
}
