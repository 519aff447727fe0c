// The analysis as the page shows it: what the server last said, with the corrections that are on
// their way to it already laid over that.

import { emit } from "../shared/events.js";
import { predict } from "./predict.js";

/**
 * @typedef {object} Person The object stays the same through renames and other corrections.
 * @property {string} name
 * @property {boolean} named
 * @property {number} seat Gives their digit, their colour and their place in every list.
 * @property {string} colour
 * @property {number[][]} views
 * @property {[number, number] | null} sample
 * @property {any[]} found Names that were read on screen or heard.
 * @property {Turn[]} turns
 * @property {number} seconds
 *
 * @typedef {{start: number, end: number, person: Person | null}} Span
 * @typedef {Span & {person: Person, confidence: number, byHand: boolean,
 *   cues: Record<string, number>}} Turn
 * @typedef {Span & {text: string, space: string, caption: number, doubtful: boolean,
 *   misheard: boolean}} Word
 * @typedef {Span & {first: number, last: number}} Run Consecutive words of one person.
 */

export const UNSURE = 0.8;
// A word in the silence this near a turn goes with it.
const EDGE_SECONDS = 0.25;
export const NOBODY = { name: "Nobody", colour: "#ffffff" };

/** The id of the video in the library. */
export const video = new URLSearchParams(location.search).get("video") ?? "";

export const model = {
  revision: "",
  source: "",
  title: "",
  cast: "",
  duration: 0,
  faceSeconds: 0,
  size: [0, 0],
  /** @type {any} */ media: {},
  /** @type {string[]} */ notes: [],
  /** @type {string[]} */ colours: [],
  /** @type {string[]} The summaries of what can be undone, the latest last. */ history: [],
  /** @type {string | null} */ redo: null,
  /** @type {any} What the last correction changed besides. */ outcome: null,
  /** @type {Person[]} In order of seat. */ people: [],
  /** @type {Turn[]} In order of start. */ turns: [],
  /** @type {Word[]} In the order of the transcript. */ words: [],
  /** @type {Run[]} In order of start. */ captions: [],
};

/** @type {Map<number, Person>} */
let bySeat = new Map();
const longest = new WeakMap();

export const personAt = (seat) => bySeat.get(seat) ?? null;
export const personNamed = (name) => model.people.find((person) => person.name === name) ?? null;

/** The object for a seat, with these facts. */
export const seated = (facts) => Object.assign(bySeat.get(facts.seat) ?? {}, facts);

export function show({ people, turns, words, ...rest }, pendingActions) {
  Object.assign(model, rest);
  const all = people.map(seated);
  model.people = [...all];
  model.turns = turns.map(([start, end, n, confidence, byHand, cues]) => ({
    start,
    end,
    person: all[n],
    confidence,
    byHand,
    cues,
  }));
  model.words = words.map(([start, end, n, text, space, caption, doubtful, misheard]) => ({
    start,
    end,
    person: all[n] ?? null,
    text,
    space,
    caption,
    doubtful,
    misheard,
  }));
  showAlso(...pendingActions);
}

/** Lays corrections over what is shown. */
export function showAlso(...actions) {
  for (const action of actions) predict(action);
  model.people.sort((a, b) => a.seat - b.seat);
  bySeat = new Map(model.people.map((person) => [person.seat, person]));
  for (const person of model.people) Object.assign(person, { turns: [], seconds: 0 });
  for (const turn of model.turns) {
    turn.person.turns.push(turn);
    turn.person.seconds += turn.end - turn.start;
  }
  model.captions = runsOf(0, model.words.length - 1, (a, b) => a.caption !== b.caption);
  model.captions.sort((a, b) => a.start - b.start);
  emit("changed"); // The selection finds its place first, and then everything is drawn.
  emit("state");
}

/**
 * Some words, cut wherever the person changes or `breaks` says so.
 * @param {(before: Word, word: Word, length: number) => boolean} breaks
 */
export function runsOf(first, last, breaks = () => false) {
  /** @type {Run[]} */
  const runs = [];
  for (let n = first; n <= last; n += 1) {
    const [word, run] = [model.words[n], runs.at(-1)];
    if (run?.person === word.person && !breaks(model.words[n - 1], word, n - run.first)) {
      run.last = n;
      run.end = Math.max(run.end, word.end);
    } else {
      runs.push({ first: n, last: n, start: word.start, end: word.end, person: word.person });
    }
  }
  return runs;
}

/** The index of the last of some sorted spans that starts at or before a time; -1 if none. */
export function lastStarted(spans, time) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].start <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * Those of model.turns or model.captions that touch a span, or hold a moment.
 * @template {Span} T
 * @param {T[]} spans
 */
export function during(spans, start, end = start + 1e-6) {
  if (!longest.has(spans)) {
    longest.set(
      spans,
      spans.reduce((most, span) => Math.max(most, span.end - span.start), 0),
    );
  }
  return spans
    .slice(lastStarted(spans, start - longest.get(spans)) + 1, lastStarted(spans, end - 1e-9) + 1)
    .filter((span) => span.end > start);
}

export const overlap = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);

/** Whether a word is said in a span. A span with no person takes anyone's. */
export function saidIn(word, { start, end, person }) {
  const middle = (word.start + word.end) / 2;
  if (person && word.person !== person) return false;
  if (start <= middle && middle < end) return true;
  const isNear = start - EDGE_SECONDS <= middle && middle < end + EDGE_SECONDS;
  return Boolean(person) && isNear && !during(model.turns, middle).length;
}

/** The indexes of the words that are said in a span. */
export const wordsIn = (span) =>
  during(model.captions, span.start - EDGE_SECONDS, span.end + EDGE_SECONDS)
    .flatMap(({ first, last }) => Array.from({ length: last - first + 1 }, (_, n) => first + n))
    .filter((n) => saidIn(model.words[n], span));

/** @type {(words: Word[]) => string} */
export const textOf = (words) => words.map((word, n) => (n ? word.space : "") + word.text).join("");

export const textIn = (span) =>
  textOf(wordsIn(span).map((n) => model.words[n])).replaceAll("\n", " ");
