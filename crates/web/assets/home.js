// The first page: start from a spreadsheet, an example or nothing, or go back to a study.

import { Drafts } from "./drafts.js";
import { adder, card, fileButton, h, svg } from "./elements.js";
import { call, say } from "./server.js";

/** Whether this page has asked for a study already: the second click of a double click must not make another. */
let hasBegun = false;

async function begin(page, ...request) {
  if (hasBegun) return;
  hasBegun = true;
  try {
    const { study } = await call(...request);
    location.hash = `#${encodeURIComponent(study)}/${page}`;
  } catch (error) {
    hasBegun = false;
    throw error;
  }
}

function dropZone() {
  const upload = (file) => begin("data", "create", { name: file.name }, file);
  const icon = svg("svg", { viewBox: "0 0 48 48", "aria-hidden": "true" },
    svg("path", { d: "M8 9h32v30H8zM8 19h32M8 29h32M19 9v30" }));
  const zone = h("section.drop", {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: ({ dataTransfer }) => {
      zone.classList.remove("over");
      if (dataTransfer.files.length) upload(dataTransfer.files[0]);
    },
  }, icon, h("h2", {}, say("home.drop")), h("p.lead", {}, say("home.drop_lead")), fileButton("button.primary", "upload", say("home.choose"), upload));
  return zone;
}

function example(name) {
  return h("button.tile", { id: `example-${name}`, onclick: () => begin("data", "example", { name }) },
    h("strong", {}, say(`example.${name}`)), h("span", {}, say(`example.${name}_about`)));
}

function known({ name, title, targets, movable }, redraw) {
  const move = async (action, wanted) => {
    const { study = null } = await call(action, { study: name, name: wanted });
    Drafts.transfer(name, study);
    await redraw();
  };
  const rename = () => {
    const wanted = prompt(say("home.new_name"), title)?.trim();
    return wanted && move("rename", wanted);
  };
  const remove = () => confirm(say("home.remove_sure", { name: title })) && move("remove");
  const button = (action, onclick) => h("button.quiet", { id: `${action}-${name}`, onclick }, say(`home.${action}`));
  return h("div.known", {}, h("a.tile", { href: `#${encodeURIComponent(name)}` }, h("strong", {}, title), h("span", {}, targets)),
    movable && h("div.row", {}, button("rename", rename), button("remove", remove)));
}

export async function homePage(redraw) {
  hasBegun = false;
  const { folder, studies, examples } = await call("studies");
  const blank = adder("blank", say("home.blank_name"), say("home.blank_start"), [], (name) => begin("goals", "blank", { name }));
  return [
    h("div.welcome", {}, h("h1", {}, say("home.title")), h("p.lead", {}, say("home.lead"))),
    dropZone(),
    studies.length > 0 && card(say("home.studies"), null, h("div.tiles", {}, studies.map((study) => known(study, redraw)))),
    card(say("home.examples"), null, h("div.tiles", {}, examples.map(example))),
    card(say("home.blank"), say("home.blank_lead"), blank),
    h("p.small", {}, say("home.folder", { folder })),
  ];
}
