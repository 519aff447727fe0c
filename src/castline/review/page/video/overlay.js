// The faces' boxes and the captions, drawn over the video as it plays.

import { $, clamp, fill, h } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { get } from "../shared/server.js";
import { giveFace } from "./actions.js";
import { during, model, NOBODY, personAt, textOf, video } from "./model.js";
import { pause, player } from "./player.js";

const TICKS_PER_SECOND = 25;
// Below this share of the picture's height there is no room for a caption under a face.
const LOWEST_CAPTION = 0.78;
const BLOCKS_KEPT = 12;

let [blocks, blocksOf] = [new Map(), ""];
let loading;
const boxes = new Map();
let spoken = { key: "" };

/** The faces of some seconds by tick, fetched when first wanted. */
function block(number) {
  if (!blocks.has(number)) {
    const byTick = new Map();
    blocks.set(number, byTick);
    if (blocks.size > BLOCKS_KEPT) blocks.delete(blocks.keys().next().value);
    loading = get("faces", { video, start: number * model.faceSeconds }).then(
      ({ rows, seats }) => {
        for (const [tick, track, index, ...box] of rows) {
          byTick.set(tick, [...(byTick.get(tick) ?? []), { track, seat: seats[index], box }]);
        }
        draw();
      },
      () => {}, // The faces are asked for again when the server is back.
    );
  }
  return blocks.get(number);
}

function facesNow() {
  const tick = Math.round(player.time * TICKS_PER_SECOND);
  const number = Math.floor(tick / TICKS_PER_SECOND / model.faceSeconds);
  if (player.playing) block(number + 1);
  const faces = block(number).get(tick) ?? [];
  return faces.map((face) => ({ ...face, time: player.time, person: personAt(face.seat) }));
}

function draw() {
  const faces = model.size[0] ? facesNow() : [];
  const speakers = during(model.turns, player.time).map((turn) => turn.person);
  for (const [track, box] of boxes) {
    if (!faces.some((face) => face.track === track)) {
      box.remove();
      boxes.delete(track);
    }
  }
  for (const face of faces) drawBox(face, speakers.includes(face.person));
  drawCaptions(faces, speakers);
}

function drawBox(face, speaking) {
  if (!boxes.has(face.track)) {
    const box = h("button.box", { title: "Say whose face this is (F)" }, h("span"));
    boxes.set(face.track, $("#boxes").appendChild(box));
  }
  const box = boxes.get(face.track);
  const [x1, y1, x2, y2] = face.box.map((side) => 100 * clamp(side, 0, 1));
  Object.assign(box.style, {
    left: `${x1}%`,
    top: `${y1}%`,
    width: `${x2 - x1}%`,
    height: `${y2 - y1}%`,
  });
  box.style.setProperty("--person", (face.person ?? NOBODY).colour);
  box.classList.toggle("speaking", speaking);
  // The name goes inside a box at the top of the picture, and ends with a box on its right.
  box.classList.toggle("high", y1 < 8);
  box.classList.toggle("right", x1 > 55);
  box.firstChild.textContent = face.person?.name ?? "Unknown";
  box.onclick = () => giveFace(face);
}

/** A caption is placed when it or its speaker's track begins, and then keeps still. */
function drawCaptions(faces, speakers) {
  const captions = during(model.captions, player.time + 0.02).map(({ first, last, person }) => ({
    person,
    text: textOf(model.words.slice(first, last + 1)),
  }));
  const wordless = speakers.filter((person) => !captions.some((c) => c.person === person));
  const lines = [...captions, ...wordless.map((person) => ({ person, text: "" }))]
    .map((line) => ({ ...line, face: line.person && faces.find((f) => f.person === line.person) }))
    .filter((line) => line.text || !line.face);
  const key = JSON.stringify(lines.map((line) => [line.text, line.person?.name, line.face?.track]));
  if (key === spoken.key) return;
  spoken = { key };
  let stacked = 0;
  fill($("#spoken"));
  for (const { person, text, face } of lines) {
    const words = face || !person ? text : text ? `${person.name}: ${text}` : person.name;
    const line = $("#spoken").appendChild(
      h("p", { "--person": (person ?? NOBODY).colour, dir: "auto" }, h("span", {}, words)),
    );
    const half = line.offsetWidth / $("#screen").offsetWidth / 2 + 0.01;
    line.style.left = `${100 * clamp(face ? (face.box[0] + face.box[2]) / 2 : 0.5, half, 1 - half)}%`;
    if (face && face.box[3] < LOWEST_CAPTION) {
      line.style.top = `${100 * face.box[3] + 3}%`;
    } else {
      line.style.bottom = `calc(4% + ${stacked}px)`;
      stacked += line.offsetHeight + 4;
    }
  }
}

/** Moves the keyboard's focus along the faces, from the left. Enter then opens the chosen one. */
export async function focusNextFace() {
  pause();
  await loading;
  const inOrder = [...boxes.values()].sort((a, b) => a.offsetLeft - b.offsetLeft);
  inOrder[(inOrder.indexOf(document.activeElement) + 1) % inOrder.length]?.focus();
}

on("state", () => {
  if (blocksOf !== model.revision) [blocks, blocksOf] = [new Map(), model.revision];
});
on("reconnected", () => (blocks = new Map()));
on("state time reconnected", () => model.duration && draw());
