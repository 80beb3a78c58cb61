// Where cells copied from a spreadsheet belong among the boxes for results.

import { Refused, say } from "./server.js";

const ID_HEADERS = ["id", "编号"];
/** A cell that holds a tab, a line break or a quote is put between quotes. */
const CELL = /("(?:[^"]|"")*"(?=[\t\n]|$)|[^\t\n]*)(\t|\n|$)/gy;

/** No regard to case, spacing or the width of characters. */
function key(text) {
  return text.normalize("NFKC").toLowerCase().replace(/[\s_]/g, "");
}

/** Lines of cells, without the blank ones that a selection has at its right and its foot. */
export function cellsOf(text) {
  const lines = [[]];
  for (const [, cell, end] of text.replace(/\r\n?/g, "\n").matchAll(CELL)) {
    lines.at(-1).push((/^".*"$/s.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell).trim());
    if (end === "") break;
    if (end === "\n") lines.push([]);
  }
  const filled = lines.map((cells) => cells.slice(0, cells.findLastIndex(Boolean) + 1));
  return filled.slice(0, filled.findLastIndex((cells) => cells.length > 0) + 1);
}

export function isWholeSheet(lines) {
  return lines.length > 1 && lines[0].some((cell) => ID_HEADERS.includes(key(cell)));
}

function refuse(text) {
  throw new Refused({ text, hint: say("results.paste_hint") });
}

/**
 * The row, header and text of each filled cell. A line of headers picks the columns, and a column of ids the rows;
 * otherwise the block fills down and across from the box. All of it finds a place, or none.
 */
export function place(lines, { ledger, rows }, row, header) {
  const inputs = ledger.inputs.map((input) => input.header);
  const own = ledger.results.includes(header) ? ledger.results : inputs;
  const named = (text) => [...ledger.results, ...inputs].find((known) => [known, known.replace(/\s*[(（].*/, "")].some((name) => key(name) === key(text)));
  const withId = (text) => rows.filter(({ id }) => key(id) === key(text));
  const hasIds = lines.every(([first = ""]) => withId(first).length > 0);
  const block = hasIds ? lines.map((cells) => cells.slice(1)) : lines;
  const hasHeaders = block[0].some(named);
  // Results never spill into the inputs beside them.
  const headers = hasHeaders ? block[0].map(named) : own.slice(own.indexOf(header));
  const isWord = (text) => /^\p{L}/u.test(text) && !ledger.state_words.some((word) => key(word) === key(text));
  const stray = block[0].find((text) => (hasHeaders ? !named(text) : own === ledger.results && isWord(text)));
  if (stray != null) refuse(say("results.paste_unknown", { text: stray }));

  const start = rows.indexOf(row);
  const rowOf = (down) => {
    if (hasIds) return withId(lines[down][0])[lines.slice(0, down).filter(([id]) => id === lines[down][0]).length];
    const found = rows[start + down];
    const skipsHidden = ledger.rows.includes(found) && ledger.rows.indexOf(found) - ledger.rows.indexOf(row) !== down;
    return skipsHidden ? undefined : found;
  };
  const placed = block.slice(hasHeaders ? 1 : 0).flatMap((cells, down) => cells.map((text, across) => [rowOf(down), headers[across], text]));
  if (placed.some(([row, header]) => !row || !header)) refuse(say("results.paste_too_large"));
  return placed.filter(([, , text]) => text !== "");
}
