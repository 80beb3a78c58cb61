// How the table was read: its cells with the doubtful ones marked, and each column's role.

import { card, choice, field, fill, h, message, table, textBox, tick, vacancy } from "./elements.js";
import { othersCard } from "./others.js";
import { mendButton, replaceButton, replacementCard } from "./replacement.js";
import { say } from "./server.js";
import { wordsEditor } from "./words.js";

const ROLES = ["input", "condition", "property", "group", "ignored"];
const MOST_NAMED = 20;
const ENCODINGS = ["utf-8", "gbk", "big5", "shift_jis", "euc-kr", "windows-1252", "windows-1251"];

function readingOptions(study) {
  const { spec: { table }, view: { sheet, sheets } } = study;
  const set = (key) => (value) => study.changed(() => (table[key] = value || null));
  const automatic = ["", say("data.automatic")];
  const pairs = (values) => values.map((value) => [String(value), String(value)]);
  const isText = sheets.length === 0;
  return h("div.row", {},
    sheets.length > 1 && field(say("data.sheet"), choice({ id: "sheet" }, pairs(sheets), sheet ?? table.sheet, set("sheet"))),
    (sheets.length > 1 || table.stack_sheets) && h("label.check", {},
      tick({ id: "stack-sheets" }, table.stack_sheets, (on) => study.changed(() => (table.stack_sheets = on))), say("data.stack_sheets")),
    field(say("data.header_rows"), choice({ id: "header-rows" }, [automatic, ...pairs([0, 1, 2, 3])], String(table.header_rows ?? ""),
      (value) => study.changed(() => (table.header_rows = value === "" ? null : Number(value))))),
    isText && field(say("data.encoding"), choice({ id: "encoding" }, [automatic, ...pairs(ENCODINGS)], table.encoding, set("encoding"))),
    field(say("data.decimal"), choice({ id: "decimal" }, [automatic, ["point", "1.5"], ["comma", "1,5"]], table.decimal, set("decimal"))),
    field(say("data.filter"), filterBox(study)),
    h("label.check", {}, tick({ id: "fill-down" }, table.fill_down, (on) => study.changed(() => (table.fill_down = on))), say("data.fill_down")),
    h("label.check", {}, tick({ id: "only-inputs" }, table.only_input.length > 0, (on) => fixInputs(study, on)), say("data.only_inputs")));
}

/** Lists the inputs as they stand, so that no column which is added later becomes one. The conditions stay too. */
function fixInputs(study, on) {
  const labels = (role) => study.view.columns.filter((column) => column.role === role).map((column) => column.label);
  study.changed(({ table }) => {
    table.only_input = on ? labels("input") : [];
    if (on) table.condition.push(...labels("condition").filter((label) => !study.key(table.condition, label)));
  });
}

function filterBox(study) {
  const { table } = study.spec;
  const joined = table.where.length > 1 ? table.where.map((text) => `(${text})`).join(" and ") : table.where[0];
  return textBox({ id: "filter", placeholder: say("data.filter_example") }, joined,
    (text) => study.typed(() => (table.where = text.trim() ? [text] : [])));
}

function columnHead(study, column, at) {
  // The arrow keys pass over other roles on their way. Coming back must not make a mere result a target.
  const isResult = column.role === "property" && !study.entry("targets", column.label);
  const wasResult = study.shelved(`result/${column.label}`, column.role === "property" ? isResult : null);
  const assign = (role) => study.changed(({ table }) => {
    if (role !== "property" || !wasResult) return study.assign(column.label, role, role === "condition" ? column.usual : {});
    study.assign(column.label, null);
    table.result.push(column.label);
  });
  const roles = ROLES.map((role) => [role, say(`role.${role}`)]);
  const select = choice({ id: `role-${at}`, "aria-label": say("data.role_of", { name: column.label }) }, roles, column.role, assign);
  return h(`th.${column.role}`, { scope: "col" },
    h("span.letter", {}, column.letter), h("span.name", {}, column.label), select, h("span.why", {}, column.why));
}

function bodyRow(study, columns, { number, identity, exclusion, cells, doubts }) {
  const { table } = study.spec;
  const isOther = (entry) => JSON.stringify(entry) !== JSON.stringify(exclusion ?? identity);
  const use = (used) => study.changed(() => (table.exclude = [...table.exclude.filter(isOther), ...(used ? [] : [identity])]));
  const used = !exclusion;
  const cell = (text, at) => {
    const classes = [columns[at].kind === "number" && "n", columns[at].role === "ignored" && "off", doubts[at] && "doubt"];
    return h(["td", ...classes.filter(Boolean)].join("."), { title: doubts[at] ?? (text.length > 24 && text) }, text);
  };
  return h(used ? "tr" : "tr.off", {},
    h("th", { scope: "row" }, h("label", {}, tick({ id: `row-${number}`, title: say("data.use_row") }, used, use), number)),
    cells.map(cell));
}

async function grid(study) {
  const browsing = (study.browsing ??= { from: 0, doubtful: false });
  const { columns, rows, from, total, doubtful, page } = await study.call("cells", browsing);
  const browse = (change) => {
    Object.assign(browsing, change);
    study.redraw();
  };
  const turn = (id, label, to) => h("button", { id, disabled: to < 0 || to >= total, onclick: () => browse({ from: to }) }, label);
  const head = h("tr", {}, h("th", { scope: "col" }, say("data.row")), columns.map((column, at) => columnHead(study, column, at)));
  return [
    h("div.scroll.cells", {}, h("table.grid", {}, h("thead", {}, head), h("tbody", {}, rows.map((row) => bodyRow(study, columns, row))))),
    h("div.row.spread", {},
      h("label.check", {}, doubtful > 0 && [
        tick({ id: "doubtful" }, browsing.doubtful, (on) => browse({ doubtful: on, from: 0 })),
        h("span.doubt", {}, say("data.doubtful", { count: doubtful })),
      ]),
      total > page && h("div.row", {},
        h("span.small", {}, say("data.showing", { first: from + 1, last: from + rows.length, total })),
        turn("earlier", say("data.earlier"), from - page), turn("later", say("data.later"), from + page))),
  ];
}

/** The columns whose roles are guesses. Nothing is run until they are confirmed. */
function question(study) {
  const doubts = study.view.columns.filter((column) => column.doubtful);
  if (doubts.length === 0) return null;
  const answers = new Map(doubts.map((column) => [column.label, column.role]));
  const roles = ROLES.map((role) => [role, say(`role.${role}`)]);
  const row = (column, at) => [
    column.label,
    choice({ id: `answer-${at}`, "aria-label": say("data.role_of", { name: column.label }) }, roles, column.role, (role) => answers.set(column.label, role)),
    study.view.reasons[column.reason],
    say(`role.${column.rival}`),
  ];
  const keep = (role, header) => {
    const list = { condition: "condition", property: "result" }[role];
    study.assign(header, list ? null : role);
    if (list) study.spec.table[list].push(header);
  };
  const confirm = h("button.primary", { id: "confirm-roles", onclick: () => study.changed(() => answers.forEach(keep)) }, say("data.confirm"));
  const headers = [say("data.question_column"), say("data.question_guess"), say("data.question_why"), say("data.question_rival")];
  return card(say("data.question"), say("data.question_lead"), table(headers, doubts.map(row)), h("div.row", {}, confirm));
}

/** What a role means, and which columns have it: in a wide table most are out of sight. */
function roleKey(study, role) {
  const names = study.view.columns.filter((column) => column.role === role).map((column) => column.name || column.label);
  return h(`div.${role}`, {}, h("dt", {}, `${say(`role.${role}`)} · ${names.length}`), h("dd", {}, say(`role.${role}_about`)),
    h("dd.members", {}, names.slice(0, MOST_NAMED).join(", "), names.length > MOST_NAMED && "…"));
}

export async function dataPage(study) {
  if (!study.view.file) {
    return [replacementCard(study), vacancy(say("data.none"), say("data.none_lead"), replaceButton(study, "button.primary", say("home.choose"))), othersCard(study)];
  }
  const [summary, problem, notices] = [h("p.lead"), h("div", { "aria-live": "polite" }), h("div")];
  const show = () => {
    const { view } = study;
    summary.textContent = view.summary ?? "";
    fill(problem, message(view.reading_problem), mendButton(study));
    fill(notices, view.notices.length > 0 && card(say("data.notices"), null, view.notices.map((notice) => message(notice, "note"))));
  };
  show();
  study.checked = show;
  const cells = await grid(study).catch((error) => (study.view.reading_problem ? null : Promise.reject(error)));
  return [
    replacementCard(study),
    question(study),
    h("section.card", {},
      h("div.heading", {}, h("div", {}, h("h2", {}, study.view.file), summary),
        h("div.row", {}, replaceButton(study, "button", say("data.replace")), h("a.button.primary", { id: "next", href: study.link("goals") }, say("data.next")))),
      readingOptions(study), wordsEditor(study), problem, cells, h("dl.roles", {}, ROLES.map((role) => roleKey(study, role)))),
    othersCard(study),
    notices,
  ];
}
