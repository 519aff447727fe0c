// The speech most worth checking. Answering one doubt plays the next.

import { $, h, keyedList, refill } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { icon } from "../shared/icons.js";
import { get } from "../shared/server.js";
import { clock } from "../shared/text.js";
import { confirm, give, giveByName, mergeInto } from "./actions.js";
import { model, personNamed, textIn, video } from "./model.js";
import { focusName } from "./people.js";
import { unsaved } from "./saving.js";
import { hear, selection } from "./selection.js";
import { isShown, showCount, showTab } from "./tabs.js";

/** @type {any[] | null} */
let doubts = null;
let fetchedFor = "";
/** The doubt that was answered last. The next one plays only if the user is still at it. */
let answered;
const skipped = new Set();

const keyOf = (doubt) => `${doubt.start} ${doubt.end} ${doubt.person}`;
const spanOf = ({ start, end, person }) => ({ start, end, person: personNamed(person) });

function isSelected({ start, end }) {
  const [span, ...more] = selection.spans;
  return (
    Boolean(span) && !more.length && Math.abs(span.start - start) + Math.abs(span.end - end) < 0.005
  );
}

const isCurrent = (doubt) =>
  isSelected(doubt) && selection.spans[0].person === personNamed(doubt.person);

function open(doubt) {
  hear(spanOf(doubt));
  draw();
  $("#queue .current")?.scrollIntoView({ block: "nearest" });
}

/** Passes over the doubt being heard, if there is one, and plays the next. */
export function nextDoubt() {
  showTab("queue");
  if (!doubts?.length) return;
  for (const doubt of doubts.filter(isCurrent)) skipped.add(keyOf(doubt));
  if (doubts.every((doubt) => skipped.has(keyOf(doubt)))) skipped.clear();
  open(doubts.find((doubt) => !skipped.has(keyOf(doubt))));
}

function answers({ person, suggestion, whole_person: isWhole }) {
  const answer = (onclick, ...label) => h("button.small", { onclick }, ...label);
  return [
    answer(
      confirm,
      icon("check"),
      isWhole ? "Leave unnamed" : person ? "Right" : "Nobody speaks",
      h("kbd", {}, "Y"),
    ),
    suggestion &&
      isWhole &&
      answer(() => mergeInto(person, suggestion), `All of it is ${suggestion}`),
    suggestion && !isWhole && answer(() => give(suggestion), `It's ${suggestion}`),
    isWhole ? answer(() => focusName(personNamed(person)), "Name…") : answer(giveByName, "Other…"),
    answer(nextDoubt, "Skip"),
  ];
}

function row(first) {
  const [summary, choices] = [
    h("button.summary", { onclick: () => open(first) }),
    h("div.row.answers"),
  ];
  const element = h("li.item", {}, summary, choices);
  function update(doubt) {
    const span = spanOf(doubt);
    const words = span.person ? textIn(span).replace(/^(.{90}).+/su, "$1…") : "";
    element.classList.toggle("current", isCurrent(doubt));
    refill(summary, [doubt, words], () => [
      h(
        "span.row",
        {},
        h("span.who", { "--person": span.person?.colour ?? "gray" }, doubt.person ?? "Nobody"),
        h("span.time.grow", {}, clock(doubt.start)),
        h("span.time", {}, `${(doubt.end - doubt.start).toFixed(1)} s`),
      ),
      words && h("q", { dir: "auto" }, words),
      h("span.faint", {}, doubt.reason),
    ]);
    refill(choices, doubt, () => answers(doubt));
  }
  return { element, update };
}

const showDoubts = keyedList($("#doubts"), keyOf, row);

function draw() {
  showCount("queue", doubts?.length);
  if (!isShown("queue")) return;
  $("#queue .lead").hidden = !doubts?.length;
  $("#queue .empty").textContent = doubts
    ? doubts.length
      ? ""
      : "Nothing is left in doubt."
    : "Looking…";
  showDoubts(doubts ?? []);
}

async function refresh() {
  const { revision } = model;
  if (fetchedFor === revision || unsaved.pending.length) return;
  fetchedFor = revision;
  try {
    const fresh = await get("queue", { video });
    if (revision !== model.revision || unsaved.pending.length) return void (fetchedFor = "");
    doubts = fresh;
  } catch {
    fetchedFor = ""; // It is asked for again when the server is back.
  }
  draw();
  const next = doubts?.find((doubt) => !skipped.has(keyOf(doubt)));
  if (answered && next && isShown("queue") && isSelected(answered)) open(next);
  answered = null;
}

on("correcting", ({ kind }) => {
  const isAnswer = ["give", "split", "merge"].includes(kind);
  answered = isAnswer ? (doubts?.find(isCurrent) ?? answered) : null;
});
on("state reconnected", refresh);
on("selection tab", () => queueMicrotask(draw));
