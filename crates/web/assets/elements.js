// Builds elements. Strings become text nodes, so users' text is never read as markup.

import { say } from "./server.js";

function build(element, classes, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return fill(element, children);
}

/** `h("p.note", { id: "x" }, "text", [more])`. Children that are false or null are skipped. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** Sections that the report crate has rendered, and escaped. */
export function sections(markup) {
  return Object.assign(h("div"), { innerHTML: markup });
}

/** Sets apart what a message puts between backticks. */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 && !text.includes("``") ? parts.map((part, at) => (at % 2 ? h("code", {}, part) : part)) : text;
}

/** An error or a notice: what, where, and what to do. */
export function message(said, tone = "bad") {
  if (!said) return null;
  return h(`div.message.${tone}`, {},
    h("p", {}, prose(said.text), said.place && h("span.place", {}, said.place)),
    said.hint && h("p.hint", {}, prose(said.hint)));
}

export function card(title, lead, ...children) {
  return h("section.card", {}, h("h2", {}, title), lead && h("p.lead", {}, lead), children);
}

/** What a page shows while it has nothing else: why, and the way forward. */
export function vacancy(title, text, action) {
  return h("section.card.vacancy", {}, h("h2", {}, title), h("p.lead", {}, text), action);
}

export function field(label, control) {
  return h("label.field", {}, h("span", {}, label), control);
}

export function table(headers, rows) {
  const head = h("tr", {}, headers.map((header) => h("th", { scope: "col" }, header)));
  const row = (cells) => h("tr", {}, cells.map((cell) => (cell?.matches?.("td, th") ? cell : h("td", {}, cell))));
  return h("div.scroll", {}, h("table.form", {}, h("thead", {}, head), h("tbody", {}, rows.map(row))));
}

/** `options` are pairs of a value and its text. */
export function choice(attributes, options, chosen, changed) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", { ...attributes, onchange: (event) => changed(event.target.value) }, options.map(option));
}

export function tick(attributes, checked, changed) {
  return h("input", { ...attributes, type: "checkbox", checked, onchange: (event) => changed(event.target.checked) });
}

export function textBox(attributes, value, typed) {
  const oninput = (event) => typed(event.target.value);
  return h("input", { type: "text", spellcheck: "false", autocomplete: "off", ...attributes, value, oninput });
}

export function removeButton(name, onclick) {
  return h("button.remove", { "aria-label": say("remove", { name }), title: say("remove", { name }), onclick }, "×");
}

/** A button that opens the file picker. */
export function fileButton(selector, id, label, picked) {
  const accept = ".xlsx,.xlsm,.xls,.ods,.csv,.tsv,.txt";
  const input = h("input", { id, type: "file", accept, hidden: true });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = "";
    if (file) picked(file);
  });
  return [h(selector, { onclick: () => input.click() }, label), input];
}

/** A box and a button that add something by name. */
export function adder(id, placeholder, label, known, added) {
  const box = h("input.adder", { id, type: "text", placeholder, "aria-label": placeholder, list: `${id}-known`, required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    const name = box.value.trim();
    box.value = "";
    if (name) added(name);
  };
  const options = h("datalist", { id: `${id}-known` }, known.map((value) => h("option", { value })));
  return h("form.row", { onsubmit }, box, options, h("button", {}, label));
}

/** Shows what went wrong at the top of the page, until it is dismissed. */
export function warn(problem) {
  const alert = document.getElementById("alert");
  const reload = problem?.code === "edited_elsewhere";
  const button = h("button", { onclick: () => (reload ? location.reload() : fill(alert)) }, say(reload ? "reload" : "dismiss"));
  fill(alert, problem && [message(problem), button]);
}
