// Other people's tables that the study learns from. How each was matched is among the data page's notices.

import { card, field, fileButton, h, removeButton, textBox } from "./elements.js";
import { items } from "./forms.js";
import { say } from "./server.js";

function corrections(text) {
  const pair = (item) => [item.split(/[=＝]/)[0].trim(), item.split(/[=＝]/).slice(1).join("=").trim()];
  return Object.fromEntries(items(text).map(pair));
}

function otherRow(study, other, at) {
  const told = Object.entries(other.columns ?? {}).map(([ours, theirs]) => `${ours}=${theirs}`).join("; ");
  const sheet = (text) => study.typed(() => (other.table = { ...other.table, sheet: text.trim() || null }));
  const hasSheets = !/\.(csv|tsv|txt)$/i.test(other.data);
  const settings = h("div.row", {},
    hasSheets && field(say("data.sheet"), textBox({ id: `other-sheet-${at}`, placeholder: say("data.automatic") }, other.table?.sheet, sheet)),
    field(say("others.columns"), textBox({ id: `other-columns-${at}`, size: 40, placeholder: say("others.columns_example") }, told,
      (text) => study.typed(() => (other.columns = corrections(text))))),
    removeButton(other.data, () => study.changed(({ also }) => also.splice(at, 1))));
  return h("div", {}, h("strong", {}, other.data), settings);
}

export function othersCard(study) {
  const add = async (file) => {
    await study.flush();
    await study.send("also", file, {}, { revision: study.view.revision });
    await study.revert();
  };
  return card(say("others.title"), say("others.lead"), study.spec.also.map((other, at) => otherRow(study, other, at)),
    h("div.row", {}, fileButton("button", "add-other", say("others.add"), add)));
}
