// What is selected. The timeline, the transcript, the queue and the keys all show and act on this.

import { emit, on } from "../shared/events.js";
import { during, lastStarted, model, overlap, runsOf, textOf, wordsIn } from "./model.js";
import { player, playSpan, seek } from "./player.js";

export const SHORTEST_TURN = 0.1;
const NEW_TURN_SECONDS = 1;
// When the video has played this far from what the user chose, they have moved on from it.
const MOVED_ON_SECONDS = 3;

export const selection = {
  /** @type {"none" | "turns" | "span" | "words"} A span is a part of a turn, or of a silence. */
  kind: "none",
  /** @type {import("./model.js").Span[]} Whatever the kind, where it lies and whose it is. */
  spans: [],
  /** The indexes of the first and last word, and of the one from which Shift extends. */
  first: 0,
  last: -1,
  anchor: 0,
  /** Until the user chooses something, the turn under the playhead is selected. */
  follows: true,
};

const hundredths = (seconds) => Math.round(seconds * 100) / 100;
export const playhead = () => hundredths(player.time);

function set(kind, spans, more = {}) {
  Object.assign(
    selection,
    { kind: spans.length ? kind : "none", spans, first: 0, last: -1, follows: !spans.length },
    more,
  );
  emit("selection");
}

export const selectTurns = (...turns) => set("turns", turns);

/** A span that is a whole turn is selected as that turn. */
export function selectSpan({ start, end, person }) {
  const whole = during(model.turns, start, end).find(
    (turn) =>
      turn.person === person && Math.abs(turn.start - start) + Math.abs(turn.end - end) < 0.005,
  );
  if (whole) selectTurns(whole);
  else set("span", [{ start, end, person }]);
}

export function selectWords(anchor, other = anchor) {
  const [first, last] = [Math.min(anchor, other), Math.max(anchor, other)];
  set("words", runsOf(first, last), { first, last, anchor });
}

export function toggleTurn(turn) {
  const chosen = selection.kind === "turns" && !selection.follows ? selection.spans : [];
  const others = chosen.filter((other) => other !== turn);
  selectTurns(...others, ...(others.length === chosen.length ? [turn] : []));
}

export function hear(span) {
  selectSpan(span);
  playSpan(span.start, span.end);
}

/** From the first selected moment to the last. */
export const extent = () => ({
  start: Math.min(...selection.spans.map((span) => span.start)),
  end: Math.max(...selection.spans.map((span) => span.end)),
});

/** The one person who has all of the selection, if there is one. */
export function owner() {
  const [{ person } = { person: null }] = selection.spans;
  return selection.spans.every((span) => span.person === person) ? person : null;
}

export function selectedWords() {
  const { kind, first, last, spans } = selection;
  return kind === "words"
    ? Array.from({ length: last - first + 1 }, (_, n) => first + n)
    : spans.flatMap(wordsIn);
}

/** Words as the server is told of them. */
export function quote(first, last) {
  const words = model.words.slice(first, last + 1);
  const heard = [...new Set(words.map((word) => word.person?.name ?? null))];
  return { start: words[0].start, text: textOf(words), heard };
}

export function stepTurn(direction, adding = false) {
  const chosen = selection.kind === "turns" ? selection.spans : [];
  const at = model.turns.indexOf(/** @type {import("./model.js").Turn} */ (chosen.at(-1)));
  const before = lastStarted(model.turns, player.time);
  const turn = model.turns[at >= 0 ? at + direction : before + Number(direction > 0)];
  if (!turn) return;
  selectTurns(...(adding ? chosen.filter((other) => other !== turn) : []), turn);
  seek(turn.start);
}

/** The index of the word that is being said, or was said last. */
export function wordAt(time) {
  const caption = model.captions[lastStarted(model.captions, time + 0.01)];
  let n = caption?.first ?? -1;
  while (caption && n < caption.last && model.words[n + 1].start <= time + 0.01) n += 1;
  return n;
}

export function stepWord(direction, extending = false) {
  const { kind, first, last, anchor } = selection;
  const edge = extending ? first + last - anchor : direction > 0 ? last : first;
  const to = kind === "words" ? edge + direction : Math.max(wordAt(player.time), 0);
  if (!model.words[to]) return;
  selectWords(extending && kind === "words" ? anchor : to, to);
  seek(model.words[to].start);
}

/** Selects a turn from the playhead on or, in silence, the span of a new turn. */
export function cutAtPlayhead() {
  const start = playhead();
  const here = during(model.turns, start);
  const turn = here.find((one) => one.person === owner()) ?? here.at(0);
  const next = model.turns[lastStarted(model.turns, start) + 1]?.start ?? model.duration;
  const end =
    turn?.end ??
    Math.min(
      Math.max(Math.min(start + NEW_TURN_SECONDS, next), start + SHORTEST_TURN),
      model.duration,
    );
  if (end - start >= SHORTEST_TURN - 1e-6) selectSpan({ start, end, person: turn?.person ?? null });
}

function followPlayhead() {
  if (!selection.follows) {
    const { start, end } = extent();
    const far = player.time > end + MOVED_ON_SECONDS || player.time < start - MOVED_ON_SECONDS;
    const several = selection.kind === "turns" && selection.spans.length > 1;
    if (!far || !player.playing || selection.kind === "span" || several) return;
  }
  const heard = during(model.turns, player.time).at(-1);
  const kept = selection.follows && (!heard || heard === selection.spans[0]);
  if (!kept) set("turns", heard ? [heard] : [], { follows: true });
}

/** The turn that now stands where an earlier one stood. */
function successor(old) {
  const distance = (turn) =>
    Math.abs(turn.start - old.start) +
    Math.abs(turn.end - old.end) +
    (turn.person === old.person ? 0 : 0.01);
  const near = during(model.turns, old.start, old.end).filter(
    (turn) => overlap(turn, old) >= Math.min(turn.end - turn.start, old.end - old.start) / 2,
  );
  return near.sort((a, b) => distance(a) - distance(b)).at(0);
}

function nearestWord(index, edge, time) {
  const distance = (n) => Math.abs(model.words[n][edge] - time);
  let best = Math.min(index, model.words.length - 1);
  for (let n = 0; n < model.words.length; n += 1) if (distance(n) < distance(best)) best = n;
  return best;
}

/** After a change, the same speech is selected, whoever has it now. */
function findAgain() {
  const { kind, spans, follows, first, last, anchor } = selection;
  if (kind === "none") return;
  const { start, end } = extent();
  if (kind === "words") {
    if (!model.words.length) return selectTurns();
    const edges = [
      nearestWord(first, "start", spans[0].start),
      nearestWord(last, "end", spans[spans.length - 1].end),
    ];
    if (edges[0] > edges[1]) return selectTurns();
    return anchor === first ? selectWords(edges[0], edges[1]) : selectWords(edges[1], edges[0]);
  }
  const turns = [...new Set(spans.map(successor))].filter((turn) => turn !== undefined);
  if (kind === "turns" && (turns.length || follows || spans.length > 1))
    return set("turns", turns, { follows: follows || !turns.length });
  const exact = turns[0]?.start === start && turns[0].end === end;
  selectSpan({ start, end, person: spans[0].person || exact ? (turns[0]?.person ?? null) : null });
}

on("time", followPlayhead);
on("changed", findAgain);
