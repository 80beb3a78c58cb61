// What words in a column of numbers stand for, such as Transpassive for >1200.

import { adder, h, removeButton, textBox } from "./elements.js";
import { say } from "./server.js";

export function wordsEditor(study) {
  const { table } = study.spec;
  const row = ([word, meaning]) => h("div.row.formula", {}, h("strong", {}, `${word} =`),
    textBox({ id: `word-${word}`, "aria-label": word, onchange: () => study.changed(() => {}) }, meaning,
      (text) => study.typed(() => (table.words[word] = text))),
    removeButton(word, () => study.changed(() => delete table.words[word], "add-word")));
  const add = (word) => study.changed(() => (table.words = { ...table.words, [word]: table.words[word] ?? "NA" }), `word-${word}`);
  // Noted at the click, since a save that is under way may draw the page again before any `toggle` arrives.
  const remember = ({ target }) => (study.showsWords = !target.closest("details").open);
  const open = study.showsWords ?? Object.keys(table.words).length > 0;
  return h("details.words", { open }, h("summary", { onclick: remember }, say("data.words")),
    h("p.small", {}, say("data.words_lead")), Object.entries(table.words).map(row), adder("add-word", say("data.word"), say("goals.add_derived"), [], add));
}
