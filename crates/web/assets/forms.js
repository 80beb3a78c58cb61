// Text boxes for a command's options, which keep what was typed while the page is drawn again.

import { field, textBox } from "./elements.js";
import { say } from "./server.js";

/** The box for `form[name]`. */
export function optionBox(form, name, attributes = {}) {
  const all = { id: name, placeholder: say(`analysis.${name}_example`), ...attributes };
  return field(say(`analysis.${name}`), textBox(all, form[name] ?? "", (text) => (form[name] = text)));
}

/** What was typed between semicolons, or between other separators. */
export function items(text = "", separator = /[;；]/) {
  return text.split(separator).map((item) => item.trim()).filter(Boolean);
}
