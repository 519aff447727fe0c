// The words as a document, or with no words the turns. Only the paragraphs near the view are built.

import { $, h, keyedList } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { clock } from "../shared/text.js";
import { sureness } from "./inspector.js";
import { lastStarted, model, runsOf } from "./model.js";
import { player, seek } from "./player.js";
import { selectedWords, selection, selectTurns, selectWords, wordAt } from "./selection.js";

const [BLOCK_PARAGRAPHS, GUESSED_PARAGRAPH_PIXELS] = [12, 72];
// One person's speech starts a new paragraph, between captions, after such a pause or so many words.
const [PAUSE_SECONDS, PARAGRAPH_WORDS] = [2.5, 80];
// How long the transcript leaves the scrolling to the user.
const HANDS_OFF_MS = 4000;

export const panel = $("#document");
/** `frozen` holds the document still while words are being typed. `matches` are found words. */
export const transcript = { frozen: false, matches: new Set() };
/** The blocks that hold their paragraphs, each with the function that shows them. */
const built = new Map();
const blocks = [];
/** @type {any[]} Runs of words, or turns. */
let paragraphs = [];
let [current, touchedAt] = [-1, -Infinity];

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) drop(target);
      else if (!built.has(target)) build(target);
    }
    mark();
  },
  { root: panel, rootMargin: "400px" },
);

function build(block) {
  const first = blocks.indexOf(block) * BLOCK_PARAGRAPHS;
  if (!built.has(block)) built.set(block, keyedList(block, looksOf, row));
  built.get(block)(
    paragraphs.slice(first, first + BLOCK_PARAGRAPHS).map((run, n) => ({ run, index: first + n })),
  );
  block.style.height = "";
}

/** A paragraph is made again only when this changes. */
function looksOf({ run }) {
  const words = model.words.length ? model.words.slice(run.first, run.last + 1) : [];
  return JSON.stringify([
    [
      run.person?.name,
      run.person?.colour,
      run.start,
      run.end,
      run.first,
      run.confidence,
      run.byHand,
    ],
    words.map(({ text, space, doubtful, misheard }) => [text, space, doubtful, misheard]),
  ]);
}

function row({ run }) {
  const element = paragraph(run);
  return { element, update: ({ index }) => (element.dataset.index = index) };
}

function drop(block) {
  if (!built.has(block) || !block.offsetHeight || block.querySelector(".editor")) return;
  block.style.height = `${block.offsetHeight}px`;
  block.replaceChildren();
  built.delete(block);
}

function paragraph(run) {
  const heading = h(
    "div.row.speaker",
    {},
    h("span.who", { dir: "auto" }, run.person?.name ?? "Nobody"),
    h("span.time", {}, clock(run.start)),
  );
  const element = h("div.paragraph", { "--person": run.person?.colour ?? "gray" }, heading);
  if (!model.words.length) {
    heading.append(
      h("span.time.grow", {}, `· ${(run.end - run.start).toFixed(1)} s`),
      sureness(run),
    );
    return element;
  }
  const words = model.words.slice(run.first, run.last + 1).map((word, n) => {
    const span = h(
      "span.word",
      { "data-word": run.first + n },
      word.text,
      model.words[run.first + n + 1]?.space && " ",
    );
    span.classList.toggle("doubtful", Boolean(word.doubtful));
    span.classList.toggle("misheard", Boolean(word.misheard));
    if (word.doubtful || word.misheard)
      span.title = word.doubtful ? "This may be someone else" : "This may be misheard";
    return span;
  });
  element.append(h("p", { dir: "auto" }, words));
  return element;
}

export const paragraphOf = (word) =>
  paragraphs.find((run) => run.first <= word && word <= run.last);

function elementAt(index) {
  const block = blocks[Math.floor(index / BLOCK_PARAGRAPHS)];
  if (block && !built.has(block)) {
    build(block);
    mark();
  }
  return block?.children[index % BLOCK_PARAGRAPHS];
}

export const wordElement = (word) =>
  elementAt(paragraphs.indexOf(paragraphOf(word)))?.querySelector(`[data-word="${word}"]`);

export function draw() {
  if (transcript.frozen) return;
  const breaks = (before, word, length) =>
    before.caption !== word.caption &&
    (word.start - before.end > PAUSE_SECONDS || length > PARAGRAPH_WORDS);
  paragraphs = model.words.length ? runsOf(0, model.words.length - 1, breaks) : model.turns;
  const needed = Math.ceil(paragraphs.length / BLOCK_PARAGRAPHS);
  for (const block of blocks.splice(needed)) {
    watcher.unobserve(block);
    built.delete(block);
    block.remove();
  }
  while (blocks.length < needed) {
    const block = panel.appendChild(h("div"));
    block.style.height = `${BLOCK_PARAGRAPHS * GUESSED_PARAGRAPH_PIXELS}px`;
    blocks.push(block);
    watcher.observe(block);
  }
  for (const block of built.size ? built.keys() : blocks.slice(0, 1)) build(block);
  mark();
}

export function mark() {
  if (transcript.frozen) return;
  const selected = new Set(selectedWords());
  panel.classList.toggle("following", selection.follows);
  for (const span of panel.querySelectorAll(".word")) {
    const n = Number(span.dataset.word);
    span.classList.toggle("selected", selected.has(n));
    span.classList.toggle("match", transcript.matches.has(n));
    span.classList.toggle("current", n === current);
  }
  for (const element of model.words.length ? [] : panel.querySelectorAll(".paragraph")) {
    element.classList.toggle(
      "selected",
      selection.spans.includes(paragraphs[element.dataset.index]),
    );
  }
}

function followPlayhead(always = false) {
  const now = model.words.length
    ? wordAt(player.time)
    : lastStarted(paragraphs, player.time + 0.01);
  if ((now === current && !always) || transcript.frozen || !panel.offsetParent) return;
  current = now;
  panel.querySelector(".current")?.classList.remove("current");
  const element = model.words.length ? wordElement(now) : elementAt(now);
  element?.classList.add("current");
  if (!element || (player.playing && performance.now() - touchedAt < HANDS_OFF_MS)) return;
  const [box, view] = [element.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (box.bottom < view.top + 8 || box.top > view.bottom - (player.playing ? 70 : 8)) {
    panel.scrollTop += box.top - view.top - view.height / 4;
  }
}

/** A click takes a caption, a drag just the words that it crosses, and a name its paragraph. */
function press(event) {
  const run = paragraphs[event.target.closest(".paragraph")?.dataset.index];
  if (event.button || !run || event.target.closest(".editor")) return;
  const word = Number(event.target.dataset.word);
  const before = paragraphs;
  panel.focus({ preventScroll: true, focusVisible: false }); // This saves any words that are being typed.
  event.preventDefault();
  if (before !== paragraphs && Number.isNaN(word)) return;
  if (!model.words.length) selectTurns(run);
  else if (Number.isNaN(word)) selectWords(run.first, run.last);
  else return pressWord(Math.min(word, model.words.length - 1), event.shiftKey);
  seek(run.start);
}

function pressWord(word, extending) {
  if (extending && selection.kind === "words") return selectWords(selection.anchor, word);
  const caption = model.captions.find(({ first, last }) => first <= word && word <= last);
  selectWords(caption?.first, caption?.last);
  seek(model.words[word].start);
  let reached = word;
  const dragging = new AbortController();
  const { signal } = dragging;
  panel.addEventListener(
    "mousemove",
    (event) => {
      const over = Number(event.target.dataset.word ?? reached);
      if (over !== reached) selectWords(word, over);
      reached = over;
    },
    { signal },
  );
  addEventListener("mouseup", () => dragging.abort(), { signal });
}

panel.addEventListener("mousedown", press);
panel.addEventListener("wheel", () => (touchedAt = performance.now()), { passive: true });
on("state", draw);
on("selection", () => queueMicrotask(mark));
on("time", () => followPlayhead());
on("tab", () => followPlayhead(true));
