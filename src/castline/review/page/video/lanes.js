// Painting the timeline: a ruler with the sound's level, and a lane for each person.

import { $, clamp, h, refill } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { ask } from "../shared/server.js";
import { clock } from "../shared/text.js";
import { colour, painter } from "./canvas.js";
import { during, model, personNamed, UNSURE, video } from "./model.js";
import { player } from "./player.js";
import { selection } from "./selection.js";
import { view } from "./view.js";

const [RULER, TALLEST_LANE, SHORTEST_LANE] = [20, 26, 15];
// The share of the window's height that the lanes may take. Any more of them scroll.
const LANES_SHARE = 0.27;
const TICKS_PER_SECOND = 25;
const RULER_STEPS = [
  0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400,
];

export const [canvas, ruler, scroller] = [$("#lanes"), $("#ruler"), $("#lane-scroller")];
/** @type {{height: number, dragged: import("./model.js").Span[] | null}} `dragged` is the selection as the pointer has it. */
export const lanes = { height: TALLEST_LANE, dragged: null };
let levels = new Uint8Array();

const scale = () => canvas.clientWidth / view.seconds;
export const xOf = (time) => (time - view.start) * scale();
export const timeAt = (x) => view.start + x / scale();
export const personInLane = (y) => model.people[Math.floor(y / lanes.height)] ?? null;
const topOf = (person) => model.people.indexOf(person) * lanes.height;

function rulerMarks() {
  const step = RULER_STEPS.find((seconds) => seconds * scale() >= 70) ?? view.seconds;
  const marks = [];
  for (let n = Math.ceil(view.start / step); n * step <= view.start + view.seconds; n += 1) {
    marks.push({ x: Math.round(xOf(n * step)), label: clock(n * step, step < 1 ? 1 : 0) });
  }
  return marks;
}

const repaintRuler = painter(ruler, (context, width, height) => {
  if (!model.duration) return;
  context.font = `11px ${getComputedStyle(ruler).fontFamily}`;
  for (const { x, label } of rulerMarks()) {
    context.fillStyle = colour("--line");
    context.fillRect(x, 5, 1, height);
    context.fillStyle = colour("--faint");
    context.fillText(label, x + 5, 15);
  }
  context.globalAlpha = 0.5;
  for (let x = 0; x < width; x += 2) {
    const [first, last] = [x, x + 2].map((at) => Math.floor(timeAt(at) * TICKS_PER_SECOND));
    let [sum, taken] = [0, 0];
    for (let tick = first; tick <= last; tick += 1 + ((last - first) >> 4))
      [sum, taken] = [sum + (levels[tick] ?? 0), taken + 1];
    const tall = (sum / taken / 255) * (height - RULER - 2);
    context.fillRect(x, (height + RULER - tall) / 2, 1.3, tall);
  }
});

/** The outline of a span in its person's lane or, with no person, across all of them. */
function bar(context, span, inset = 0) {
  const [top, tall] = span.person
    ? [topOf(span.person) + 3, lanes.height - 6]
    : [3, canvas.clientHeight - 6];
  const wide = Math.max((span.end - span.start) * scale() - 1, 1);
  context.beginPath();
  context.roundRect(
    xOf(span.start) + inset,
    top + inset,
    wide - 2 * inset,
    tall - 2 * inset,
    Math.min(4 - inset, wide / 2),
  );
}

function paintTurn(context, turn) {
  const [x, wide, top] = [xOf(turn.start), (turn.end - turn.start) * scale(), topOf(turn.person)];
  context.fillStyle = context.strokeStyle = colour("--fill", turn.person.colour);
  if (wide < 3) return context.fillRect(x, top + 3, Math.max(wide, 0.7), lanes.height - 6);
  const unsure = turn.confidence < UNSURE;
  context.globalAlpha = unsure ? 0.3 : 1;
  bar(context, turn, unsure ? 0.5 : 0);
  context.fill();
  context.globalAlpha = 1;
  if (unsure) context.stroke();
  if (turn.byHand && wide > 16) {
    context.strokeStyle = "#111";
    context.lineWidth = 1.5;
    context.stroke(new Path2D(`M${x + 5} ${top + lanes.height / 2}l2.5 2.5 4.5-5.5`));
    context.lineWidth = 1;
  }
}

function paintMarks(context) {
  context.lineWidth = 1.5;
  context.strokeStyle = colour("--accent");
  context.setLineDash([3, 2]);
  for (const change of model.outcome?.changes ?? []) {
    const person = personNamed(change.now ?? change.was);
    if (!person || change.end < view.start || change.start > view.start + view.seconds) continue;
    bar(context, { ...change, person }, -2);
    context.stroke();
  }
  context.setLineDash([]);
  context.strokeStyle = colour("--text");
  context.fillStyle = colour("--tint");
  for (const span of lanes.dragged ?? selection.spans) {
    bar(context, span, -2);
    context.fill();
    context.stroke();
  }
}

export const repaint = painter(canvas, (context, width, height) => {
  if (!model.duration) return;
  context.fillStyle = colour("--raised");
  for (let y = 0; y < height; y += 2 * lanes.height) context.fillRect(0, y, width, lanes.height);
  context.fillStyle = colour("--line");
  for (const { x } of rulerMarks()) context.fillRect(x, 0, 1, height);
  for (const turn of during(model.turns, view.start, view.start + view.seconds))
    paintTurn(context, turn);
  paintMarks(context);
  placePlayhead();
});

function placePlayhead() {
  const x = xOf(player.time);
  $("#playhead").hidden = !(x >= 0 && x <= canvas.clientWidth);
  $("#playhead").style.translate = `${x}px`;
}

function arrange() {
  const count = Math.max(model.people.length, 3);
  lanes.height = clamp(
    Math.floor((innerHeight * LANES_SHARE) / count),
    SHORTEST_LANE,
    TALLEST_LANE,
  );
  scroller.style.setProperty("--lane", `${lanes.height}px`);
  scroller.style.maxHeight = `${Math.ceil(innerHeight * LANES_SHARE)}px`;
  canvas.style.height = `${count * lanes.height}px`;
  refill(
    $("#lane-names"),
    model.people.map(({ name, colour }) => [name, colour]),
    () =>
      model.people.map((person) =>
        h(
          "div.row",
          { "--person": person.colour },
          h("span.dot"),
          h("span.grow", { dir: "auto" }, person.name),
        ),
      ),
  );
}

function scrollToSelection() {
  const person = selection.spans.at(-1)?.person;
  if (!person || lanes.dragged || !model.people.includes(person)) return;
  const top = topOf(person);
  scroller.scrollTop = clamp(scroller.scrollTop, top + lanes.height - scroller.clientHeight, top);
}

export async function loadLevels() {
  levels = new Uint8Array(await (await ask("loudness", { video })).arrayBuffer());
  repaintRuler();
}

addEventListener("resize", arrange);
on("state", arrange);
on("selection", () => requestAnimationFrame(scrollToSelection));
on("state selection view", repaint);
on("view", repaintRuler);
on("time", placePlayhead);
