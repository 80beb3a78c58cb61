// A slider for each input, under its curve for each target. The server computes every number; this draws them.

import { choice, fill, h, numberBox, svg } from "./elements.js";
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

/** Built once, so that a slider is not replaced while it is being dragged. */
function panel(input, move) {
  const set = (value) => value != null && move(input.variable, Number(value));
  const name = { "aria-label": input.header };
  const [min, max] = input.range.map((end) => place(input, end));
  const step = input.knee ? (max - min) / 200 : input.step;
  const controls = input.levels.length
    ? [choice(name, input.levels.map((text, at) => [at, text]), input.value, set)]
    : [numberBox(name, input.value, set), h("input", { ...name, type: "range", min, max, step, oninput: (event) => set(valueAt(input, Number(event.target.value))) })];
  const charts = h("div.charts");
  const element = h("div.panel", {},
    h("div.row.spread", {}, h("h3", { title: input.header }, input.header), controls[0]), charts,
    controls[1] && [controls[1], h("div.ends", {}, input.ends.map((end) => h("span", {}, end)))],
    input.levels.length > 0 && h("div.ends.named", {}, input.levels.map((text) => h("span", { title: text }, text))));
  const update = (now, targets, at) => {
    const shown = [Number(now.value.toPrecision(5)), place(now, now.value)];
    controls.forEach((control, at) => control !== document.activeElement && (control.value = shown[at]));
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
  let profile = await study.call("profile");
  let [waiting, busy] = [new Map(), false];
  const summary = h("div", { id: "readout", "aria-live": "polite" });
  const show = () => {
    fill(summary, readout(profile));
    panels.forEach(({ update }, at) => update(profile.inputs[at], profile.targets, at));
  };
  // One request at a time, with the latest positions, so that a fast drag builds no queue.
  const move = async (variable, value) => {
    waiting.set(variable, value);
    if (busy) return;
    busy = true;
    try {
      while (waiting.size) {
        const moves = [...waiting];
        waiting = new Map();
        profile = await study.call("profile", { row: profile.row, moves });
        show();
      }
    } finally {
      busy = false;
    }
  };
  const panels = profile.inputs.map((input) => panel(input, move));
  show();
  const reset = h("button", { id: "reset", onclick: () => study.redraw() }, say("profiler.reset"));
  return [
    study.staleness(),
    h("div.profiler", {},
      h("aside.card", {}, h("h2", {}, say("profiler.title")), summary, h("p.small", {}, say("profiler.lead")), reset),
      h("div.panels", {}, panels.map(({ element }) => element))),
  ];
}
