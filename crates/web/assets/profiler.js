// A slider for each input, under its curve for each target. The server computes every number; this draws them.

import { adder, choice, fill, h, svg, textBox, tick, warn } from "./elements.js";
import { Recipe } from "./recipe.js";
import { notRunYet } from "./results.js";
import { say } from "./server.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [220, 156, 40, 6, 148];

/** The grid's predictions and the present one, in order, so that the curve passes through its dot. */
function along(input, target, curve) {
  const known = curve.flatMap((point, at) => (point ? [{ ...point, at: input.grid[at] }] : []));
  const isOnScale = input.range[0] <= input.value && input.value <= input.range[1];
  return [...known, ...(isOnScale ? [{ ...target.prediction, at: input.value }] : [])].sort((a, b) => a.at - b.at);
}

/** Where a value lies along its slider, and back. A logarithmic one is even in ratios above its knee. */
const place = ({ knee }, value) => (knee ? Math.asinh(value / knee) : value);
const valueAt = ({ knee }, at) => (knee ? Number((knee * Math.sinh(at)).toPrecision(2)) : at);

function chart(input, target, curve) {
  const count = input.levels.length;
  const [from, to] = count ? [-0.5, count - 0.5] : input.range;
  const share = (value) => (place(input, value) - place(input, from)) / (place(input, to) - place(input, from) || 1);
  const x = (value) => (LEFT + share(value) * (WIDTH - LEFT - 8)).toFixed(1);
  const [low, high] = target.range;
  const y = (value) => (BOTTOM - Math.min(1, Math.max(0, (value - low) / (high - low))) * (BOTTOM - TOP)).toFixed(1);
  const line = along(input, target, curve);
  const points = (part) => line.map((point) => `${x(point.at)} ${y(point[part])}`);
  const level = (kind, value) => svg(`path.${kind}`, { d: `M${x(from)} ${y(value)}H${x(to)}` });
  const marks = count
    ? curve.map((point, at) => point && [
      svg("path.interval", { d: `M${x(at)} ${y(point.low)}V${y(point.high)}` }), svg("circle.level", { cx: x(at), cy: y(point.mean), r: 3 })])
    : line.length > 0 && [
      svg("path.band", { d: `M${[...points("low"), ...points("high").reverse()].join(" ")}z` }),
      svg("path.curve", { d: `M${points("mean").join(" ")}` })];
  const beyond = count ? [] : [[from, input.observed[0]], ...input.gaps, [input.observed[1], to]].filter(([start, end]) => end > start);
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${target.header}, ${input.header}` },
    beyond.map(([start, end]) => svg("path.beyond", { d: `M${x(start)} ${BOTTOM + 2}H${x(end)}` })),
    target.ticks.map(([value, text]) => [level("rule", value), svg("text", { x: LEFT - 5, y: Number(y(value)) + 3.5 }, text)]),
    target.limits.filter((limit) => limit != null).map((limit) => level("limit", limit)),
    marks,
    svg("path.cursor", { d: `M${x(input.value)} ${TOP}V${BOTTOM}` }),
    svg("circle.here", { cx: x(input.value), cy: y(target.prediction.mean), r: 4 }));
}

/** A box that says so while the prediction is not for what it shows, and shows the value in use once it is left. */
function valueBox(input, recipe, note) {
  const refuse = (text) => {
    box.setAttribute("aria-invalid", text != null);
    fill(note, text != null && `${text} ${say("profiler.not_taken")}`);
  };
  const read = async (text) => {
    const [{ value, problem }] = await recipe.study.call("read", [{ header: input.header, text }]);
    refuse(value == null ? say(problem ? "profiler.no_number" : "profiler.empty") : null);
    return value;
  };
  const tooFar = (value) => refuse(say(input.lockable ? "profiler.locked_at" : "profiler.at_most", { value: Number(value.toPrecision(5)) }));
  const box = textBox({ class: "number", id: `value-${input.variable}`, "aria-label": input.header, onblur: () => recipe.endGesture() },
    input.value, (text) => recipe.move(input.variable, () => read(text), tooFar));
  const show = (value) => {
    if (box === document.activeElement) return;
    box.value = Number(value.toPrecision(5));
    refuse(null);
  };
  return [box, show];
}

function slider(input, recipe) {
  const [min, max] = input.range.map((end) => place(input, end));
  const oninput = ({ target: { valueAsNumber } }) => recipe.move(input.variable, () => valueAt(input, valueAsNumber));
  let isHeld = false;
  const hold = (on) => () => {
    isHeld = on;
    if (!on) recipe.endGesture();
  };
  const range = h("input", {
    "aria-label": input.header, type: "range", min, max, step: input.knee ? (max - min) / 200 : input.step,
    oninput, onpointerdown: hold(true), onkeydown: hold(true), onpointerup: hold(false), onkeyup: hold(false), onblur: hold(false),
  });
  // Rounding to a logarithmic slider's two digits must not pull it back from where a key has put it.
  const show = (value) => isHeld || valueAt(input, range.valueAsNumber) === value || (range.value = place(input, value));
  return [range, show];
}

function levelChoice(input, recipe) {
  const select = choice({ "aria-label": input.header }, input.levels.map((text, at) => [at, text]), input.value, (level) => {
    recipe.move(input.variable, () => Number(level));
    recipe.endGesture();
  });
  return [select, (value) => (select.value = value)];
}

/** Built once, so that a slider is not replaced while it is being dragged. */
function panel(input, recipe) {
  const note = h("p.refusal", { "aria-live": "polite" });
  const controls = input.levels.length ? [levelChoice(input, recipe)] : [valueBox(input, recipe, note), slider(input, recipe)];
  const [first, second] = controls.map(([control]) => control);
  const lock = input.lockable && tick({ "aria-label": say("profiler.lock_of", { name: input.header }) }, false, (on) => recipe.lock(input.variable, on));
  const charts = h("div.charts");
  const element = h("div.panel", {},
    h("div.row.spread", {}, h("h3", { title: input.header }, input.header), lock && h("label.check.small", {}, lock, say("profiler.lock")), first),
    note, charts,
    second && [second, h("div.ends", {}, input.ends.map((end) => h("span", {}, end)))],
    input.levels.length > 0 && h("div.ends.named", {}, input.levels.map((text) => h("span", { title: text }, text))));
  const update = (now, targets, at) => {
    controls.forEach(([, show]) => show(now.value));
    if (lock) lock.checked = recipe.locked.includes(input.variable);
    element.classList.toggle("outside", now.beyond);
    fill(charts, targets.map((target) => [targets.length > 1 && h("h4", {}, target.header), chart(now, target, target.curves[at])]));
  };
  return { element, update };
}

function readout(profile) {
  const fact = (label, value, ...notes) => h("div.fact", {}, h("dt", {}, label), h("dd.value", {}, value), notes.map((note) => note && h("dd", {}, note)));
  return [
    h("dl", {},
      profile.targets.map((target) => fact(target.header, target.text, target.interval, profile.targets.length > 1 && target.chance)),
      profile.chance && fact(say("profiler.chance"), profile.chance, profile.specification),
      profile.followers.map(({ header, text, note }) => fact(header, text, note))),
    h("div.warnings", { id: "warnings" }, profile.warnings.map((text) => h("p", {}, text))),
  ];
}

export async function profilerPage(study) {
  await study.refresh();
  if (!study.view.report) return notRunYet(study);
  const recipe = await Recipe.open(study);
  const summary = h("div", { id: "readout", "aria-live": "polite" });
  const aside = h("aside.card", {}, h("h2", {}, say("profiler.title")), summary, h("p.small", {}, say("profiler.lead")));
  const panels = recipe.profile.inputs.map((input) => panel(input, recipe));
  const undo = h("button", { id: "undo-move", onclick: () => recipe.undo() }, say("profiler.undo"));
  recipe.changed = () => {
    const { profile } = recipe;
    fill(summary, readout(profile));
    panels.forEach(({ update }, at) => update(profile.inputs[at], profile.targets, at));
    undo.disabled = !recipe.canUndo;
  };
  recipe.changed();
  const enter = async (text) => {
    warn(null);
    await recipe.enter(text);
    // The formula would be out of date with the next move.
    tools.querySelector("form").reset();
  };
  const tools = h("div.row.spread", {},
    h("div.row", {}, undo, h("button", { id: "reset", onclick: () => recipe.reset() }, say("profiler.reset"))),
    recipe.profile.takes_formula && adder("formula", say("profiler.formula"), say("profiler.use_formula"), [], enter));
  const page = h("div.profiler", { onfocusin: ({ target }) => uncover(target, aside) },
    aside, h("div.panels", {}, panels.map(({ element }) => element)));
  return [study.staleness(), tools, page];
}

/** On a narrow screen the readout lies over the panels, and its height changes with its warnings. */
function uncover(control, aside) {
  const panel = control.closest(".panel")?.getBoundingClientRect();
  const cover = aside.getBoundingClientRect();
  const isUnder = panel && panel.left < cover.right && panel.top < cover.bottom;
  // A pointer is on what it can see, and must not have it moved away.
  if (isUnder && control.matches(":focus-visible")) scrollBy(0, panel.top - cover.bottom - 8);
}
