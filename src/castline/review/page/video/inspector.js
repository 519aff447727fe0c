// The selection: whose it is, how sure and why, and who else it could go to.

import { $, fill, h, refill } from "../shared/dom.js";
import { emit, on } from "../shared/events.js";
import { icon, tool } from "../shared/icons.js";
import { clock, count } from "../shared/text.js";
import { confirm, give, giveByName } from "./actions.js";
import { model, UNSURE } from "./model.js";
import { cutAtPlayhead, extent, owner, selection } from "./selection.js";

// Cues that a person can check for themselves, and the log-odds that are worth a mention.
const CUES = {
  voice: "voice",
  lips: "lips",
  heads: "listeners",
  subtitles: "subtitles",
  direction: "direction",
  screen: "being in shot",
  flow: "flow of speech",
};
const NOTABLE = 0.5;
// A button with less room than this shows its digit alone.
const NAMED_BUTTON_PIXELS = 80;

const [what, actions, targets] = [h("div.row"), h("div.row"), h("div.row.targets.grow")];

const fitting = new ResizeObserver(([{ contentRect }]) =>
  targets.classList.toggle(
    "crowded",
    contentRect.width < NAMED_BUTTON_PIXELS * targets.children.length,
  ),
);

export function sureness(turn) {
  if (turn.byHand) return h("span.badge.mine", {}, icon("check"), "Set by you");
  const percent = Math.min(Math.round(100 * turn.confidence), 99);
  return h(turn.confidence < UNSURE ? "span.badge.unsure" : "span.badge", {}, `${percent}% sure`);
}

function why({ cues }) {
  const strongest = Object.keys(CUES)
    .filter((cue) => Math.abs(cues[cue]) >= NOTABLE)
    .sort((a, b) => Math.abs(cues[b]) - Math.abs(cues[a]));
  const side = (word, sign) => {
    const names = strongest
      .filter((cue) => cues[cue] * sign > 0)
      .slice(0, 2)
      .map((cue) => CUES[cue]);
    return names.length ? `${word}: ${names.join(", ")}` : "";
  };
  return [side("For", 1), side("Against", -1)].filter(Boolean).join(" · ");
}

function heading() {
  const { kind, spans, first, last } = selection;
  const [person, { start, end }] = [owner(), extent()];
  const colour = { "--person": person?.colour ?? "gray" };
  const turn =
    kind === "turns" && spans.length === 1 && /** @type {import("./model.js").Turn} */ (spans[0]);
  const amount = {
    words: count(last - first + 1, "word"),
    turns: count(spans.length, "turn"),
    span: person ? "Part of a turn" : "New turn",
  };
  return [
    h("span.dot", colour),
    h(
      "span.who",
      colour,
      person?.name ?? (spans.some((span) => span.person) ? "Several people" : "Nobody"),
    ),
    h("span.time", {}, `${clock(start, 1)} – ${clock(end, 1)}`),
    turn
      ? [sureness(turn), h("span.cues.grow", {}, why(turn))]
      : h("span.badge.mine", {}, amount[kind]),
  ];
}

function controls() {
  const target = ({ name, colour, seat }) =>
    h(
      "button.small",
      {
        "--person": colour,
        title: `Give it to ${name} (${seat + 1})`,
        ariaLabel: `${seat + 1} ${name}`,
        onclick: () => give(name),
      },
      h("span.key", {}, `${seat + 1}`),
      " ",
      h("span.who", {}, name),
    );
  fitting.unobserve(targets); // Watching it anew measures it anew.
  fitting.observe(targets);
  return [
    h("button.small", { title: "Give it to someone else (A)", onclick: giveByName }, "Give to…"),
    fill(targets, model.people.filter(({ seat }) => seat < 9).map(target)),
    model.words.length > 0 && tool("pencil", "Fix the words (E)", () => emit("edit")),
    tool("cut", "Cut at the playhead (C)", cutAtPlayhead),
    tool("nobody", "Nobody speaks here (0)", () => give(null)),
    h("button.small", { title: "This is right (Y)", onclick: confirm }, icon("check"), "Right"),
  ];
}

function advice() {
  return model.people.some((person) => person.named) || !model.people.length
    ? "Click some words or a turn, or press ↓, to check or change who speaks."
    : "Hear each person's sample on the left, and type their name.";
}

function draw() {
  const isEmpty = selection.kind === "none";
  what.replaceChildren(
    ...(isEmpty ? [h("p.advice", {}, [...model.notes, advice()].join(" "))] : heading().flat()),
  );
  actions.hidden = isEmpty;
  refill(
    actions,
    [model.words.length > 0, model.people.map(({ name, seat }) => [name, seat])],
    controls,
  );
}

$("#inspector").append(what, actions);
on("state selection", draw);
