// The whole video in one strip, with the timeline's part of it framed.

import { $, h } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { colour, painter } from "./canvas.js";
import { during, model, overlap } from "./model.js";
import { player, seek } from "./player.js";
import { view } from "./view.js";

const canvas = $("#overview");
let strip;

/** Each column has the colour of its longest turn. It is drawn once, and not for every frame. */
function turnsStrip(width) {
  const context = h("canvas", { width, height: 1 }).getContext("2d");
  for (let x = 0; x < width; x += 1) {
    const column = { start: (x / width) * model.duration, end: ((x + 1) / width) * model.duration };
    const [most] = during(model.turns, column.start, column.end).sort(
      (a, b) => overlap(b, column) - overlap(a, column),
    );
    if (!most) continue;
    context.fillStyle = colour("--fill", most.person.colour);
    context.fillRect(x, 0, 1, 1);
  }
  return context.canvas;
}

const repaint = painter(canvas, (context, width, height) => {
  if (!model.duration || !canvas.width) return;
  const x = (time) => (time / model.duration) * width;
  if (strip?.width !== canvas.width) strip = turnsStrip(canvas.width);
  context.fillStyle = colour("--line");
  context.fillRect(0, height / 2 - 3, width, 6);
  context.drawImage(strip, 0, height / 2 - 3, width, 6);
  if (view.seconds < model.duration) {
    context.fillStyle = colour("--tint");
    context.strokeStyle = colour("--accent");
    context.beginPath();
    context.roundRect(x(view.start) + 0.5, 2.5, Math.max(x(view.seconds) - 1, 4), height - 5, 4);
    context.fill();
    context.stroke();
  }
  context.fillStyle = colour("--text");
  context.fillRect(Math.min(x(player.time), width - 2), 2, 2, height - 4);
});

function scrub(event) {
  if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
  if (canvas.hasPointerCapture(event.pointerId))
    seek((event.offsetX / canvas.clientWidth) * model.duration);
}

canvas.addEventListener("pointerdown", scrub);
canvas.addEventListener("pointermove", scrub);
on("state theme", () => (strip = null));
on("state time view", repaint);
