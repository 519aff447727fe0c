// Every correction that the page makes, whether by mouse or by key.

import { choose } from "../shared/choose.js";
import { buttons, openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { emit } from "../shared/events.js";
import { tool } from "../shared/icons.js";
import { clock, length, tidy } from "../shared/text.js";
import { during, model, overlap, personNamed, textIn } from "./model.js";
import { pause, playSpan } from "./player.js";
import { correct, unsaved } from "./saving.js";
import {
  extent,
  owner,
  playhead,
  quote,
  SHORTEST_TURN,
  selection,
  selectSpan,
} from "./selection.js";

const NO_SPEAKER = { label: "Nobody", hint: "music, noise, laughter", icon: "nobody", value: null };
const UNNAMED = { label: "Someone new, with no name", icon: "plus" };
const MOST_TURNS_LISTED = 200;
// As on the server: less of a person than this in a span is a rounding of their turn's edge.
const HEARD_SECONDS = 0.05;

const personChoice = (person) => ({
  label: person.name,
  value: person.name,
  colour: person.colour,
  hint: length(person.seconds),
});

const giving = (name) => ({ to: name, new: name !== null && !personNamed(name) });

/** A span as the server is told of it, with everyone who is shown to speak there. */
function speech(span) {
  const seconds = new Map();
  for (const turn of during(model.turns, span.start, span.end)) {
    seconds.set(turn.person.name, (seconds.get(turn.person.name) ?? 0) + overlap(turn, span));
  }
  const heard = [...seconds.keys()].filter((name) => seconds.get(name) > HEARD_SECONDS);
  return { start: span.start, end: span.end, person: span.person?.name ?? null, heard };
}

const selected = () =>
  selection.kind === "words"
    ? { kind: "givewords", words: quote(selection.first, selection.last) }
    : { kind: "give", speech: selection.spans.map(speech) };

export function undo() {
  const last = unsaved.pending.at(-1);
  if (last && !["undo", "redo"].includes(last.action.kind)) correct({ kind: "undo", of: last.id });
  else if (last || model.history.length) correct({ kind: "undo" });
}

export function redo() {
  if (model.redo || unsaved.pending.at(-1)?.action.kind === "undo") correct({ kind: "redo" });
}

/** A name that someone else has is an offer to merge the two. False if the user declines that. */
export async function rename(person, typed) {
  const name = tidy(typed);
  const other = model.people.find(
    (p) => p !== person && p.name.toLowerCase() === name.toLowerCase(),
  );
  if (other) return merge(person, other);
  if (name !== person.name && (name || person.named))
    correct({ kind: "rename", old: person.name, name: name || null });
  return true;
}

/** With `only`, that person is the one choice. */
export async function merge(person, only) {
  const others = model.people.filter((other) => other !== person).map(personChoice);
  const [name, saw] = [person.name, model.revision];
  const into = await choose(
    `Merge ${name} into…`,
    only ? [personChoice(only)] : [...others, NO_SPEAKER],
  );
  if (into) mergeInto(name, into.value, saw);
  return Boolean(into);
}

/** A name outlives a number, whichever way round the two are merged. */
export function mergeInto(one, other, saw = model.revision) {
  const swaps = personNamed(one)?.named && personNamed(other)?.named === false;
  const [name, into] = swaps ? [other, one] : [one, other];
  correct({ kind: "merge", name, into }, saw);
  emit("focus-card", personNamed(into));
}

export async function split(person) {
  const saw = model.revision;
  const chosen = selection.kind === "turns" && selection.spans.length > 1 ? selection.spans : [];
  const doubtful = person.turns
    .toSorted((a, b) => a.confidence - b.confidence)
    .slice(0, MOST_TURNS_LISTED);
  const turns = [...new Set([...chosen.filter((turn) => turn.person === person), ...doubtful])];
  const seen = turns.map(speech);
  const ticks = turns.map((turn) =>
    h("input", { type: "checkbox", autofocus: true, checked: chosen.includes(turn) }),
  );
  const row = (turn, n) =>
    h(
      "div.choice",
      {},
      h(
        "label.row.grow",
        {},
        ticks[n],
        h("span.time", {}, clock(turn.start)),
        h("span.grow", {}, textIn(turn) || `${(turn.end - turn.start).toFixed(1)} s`),
      ),
      tool("play", `Play the turn at ${clock(turn.start)}`, () => playSpan(turn.start, turn.end)),
    );
  const ticked = await openDialog(`Split ${person.name}`, (close) => {
    const actions = buttons(close, "Split", () => seen.filter((_, n) => ticks[n].checked));
    const onchange = () => {
      actions.lastChild.disabled = !ticks.some((box) => box.checked);
    };
    onchange();
    return [
      h(
        "p.faint",
        {},
        "Tick a turn or two of the other person. Those like them will follow. The least sure come first.",
      ),
      h("div.choices", { onchange }, turns.map(row)),
      actions,
    ];
  });
  if (!ticked) return;
  const before = [...model.people];
  correct({ kind: "split", speech: ticked }, saw);
  emit(
    "focus-card",
    model.people.find((other) => !before.includes(other)),
  );
}

/** Gives the selection to a person, or with null to nobody. */
export function give(name) {
  if (selection.kind !== "none") correct({ ...selected(), ...giving(name) });
}

/** Says that the selection is right as it is shown, which in a silence is that nobody speaks. */
export function confirm() {
  const person = owner();
  if (person || selection.spans.every((span) => !span.person)) return give(person?.name ?? null);
  for (const span of selection.spans.filter((one) => one.person)) {
    const { first, last } = /** @type {import("./model.js").Run} */ (span);
    const what =
      selection.kind === "words"
        ? { kind: "givewords", words: quote(first, last) }
        : { kind: "give", speech: [speech(span)] };
    correct({ ...what, ...giving(span.person?.name) });
  }
}

export async function giveByName() {
  if (selection.kind === "none") return;
  pause();
  const [what, spans, saw] = [selected(), selection.spans.map(speech), model.revision];
  const choices = [...model.people.map(personChoice), UNNAMED, NO_SPEAKER];
  const chosen = await choose(`Who speaks at ${clock(extent().start)}?`, choices, true);
  if (chosen === UNNAMED) correct({ kind: "split", speech: spans }, saw);
  else if (chosen)
    correct({ ...what, to: chosen.value, new: !choices.some((one) => one === chosen) }, saw);
}

export async function giveFace({ time, box }) {
  pause();
  const nobody = { label: "None of these people", icon: "nobody", value: null };
  const chosen = await choose(
    "Whose face is this?",
    [...model.people.map(personChoice), nobody],
    true,
  );
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  if (chosen) correct({ kind: "giveface", time, x, y, ...giving(chosen.value) });
}

/** Sets an edge, "start" or "end", of the selection. Only a whole turn's is a correction. */
export function setEdge(edge, time = playhead()) {
  const [old, ...more] = selection.spans;
  if (!old || more.length) return;
  const moved = {
    start: old.start,
    end: old.end,
    person: old.person,
    [edge]: Math.min(Math.max(time, 0), model.duration),
  };
  if (moved.end - moved.start < SHORTEST_TURN - 1e-6 || moved[edge] === old[edge]) return;
  if (selection.kind === "turns")
    correct({ kind: "move", turn: speech(old), start: moved.start, end: moved.end });
  selectSpan(moved);
}

export function nudge(edge, seconds) {
  const [span] = selection.spans;
  if (span) setEdge(edge, Math.round((span[edge] + seconds) * 100) / 100);
}
