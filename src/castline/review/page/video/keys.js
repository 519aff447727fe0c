// The keyboard, and the sheet that lists it.

import { dialogIsOpen, openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { clock } from "../shared/text.js";
import * as act from "./actions.js";
import { saveToCast } from "./cast.js";
import { edit } from "./editor.js";
import { openExport } from "./export.js";
import { focusFind, nextDoubtfulWords } from "./find.js";
import { model, personAt, textOf, wordsIn } from "./model.js";
import { focusNextFace } from "./overlay.js";
import { acceptFoundName, focusName, nameNext } from "./people.js";
import { nextSpeed, player, playSpan, seek, toggle } from "./player.js";
import { nextDoubt } from "./queue.js";
import {
  cutAtPlayhead,
  extent,
  owner,
  selection,
  selectTurns,
  stepTurn,
  stepWord,
} from "./selection.js";
import { nextTab } from "./tabs.js";
import { ZOOM_STEP, zoom } from "./view.js";

const [TICK, NUDGE] = [0.04, 0.1];

const by = (seconds) => () => seek(player.time + seconds);
const forPerson = (action) => () => owner() && action(owner());
const digits = Object.fromEntries(
  Array.from({ length: 9 }, (_, seat) => [
    seat + 1,
    () => personAt(seat) && act.give(personAt(seat)?.name),
  ]),
);

/** Groups of [what it does, {key: action}, the keys as shown if not all of them]. */
/** @type {Record<string, [string, Record<string, () => unknown>, string[]?][]>} */
const KEYS = {
  Play: [
    ["Play or pause", { Space: toggle }],
    [
      "Play the selection",
      { P: () => selection.spans.length && playSpan(extent().start, extent().end) },
    ],
    ["Back or on two seconds", { "←": by(-2), "→": by(2) }],
    ["Back or on a frame", { "Shift ←": by(-TICK), "Shift →": by(TICK) }],
    ["Speed", { S: nextSpeed }],
    [
      "Zoom",
      { "+": () => zoom(ZOOM_STEP), "=": () => zoom(ZOOM_STEP), "-": () => zoom(1 / ZOOM_STEP) },
      ["+", "-"],
    ],
  ],
  Select: [
    ["Previous or next turn", { "↑": () => stepTurn(-1), "↓": () => stepTurn(1) }],
    ["More turns", { "Shift ↑": () => stepTurn(-1, true), "Shift ↓": () => stepTurn(1, true) }],
    ["Previous or next word", { ",": () => stepWord(-1), ".": () => stepWord(1) }],
    ["More words", { "<": () => stepWord(-1, true), ">": () => stepWord(1, true) }],
    ["From the playhead on, or a new turn", { C: cutAtPlayhead }],
    ["Next speech to check", { Q: nextDoubt }],
    ["Next doubtful words", { W: nextDoubtfulWords }],
    ["Nothing", { Escape: () => selectTurns() }],
  ],
  "The selection": [
    ["It is right", { Y: act.confirm }],
    ["Give it to the person with that digit", digits, ["1 to 9"]],
    ["Give it to anyone, by name", { A: act.giveByName }],
    ["It is nobody's", { 0: () => act.give(null), Delete: () => act.give(null) }],
    ["Fix its words", { E: () => edit() }],
    [
      "Start or end it at the playhead",
      { I: () => act.setEdge("start"), O: () => act.setEdge("end") },
    ],
    [
      "Nudge its start",
      { "[": () => act.nudge("start", -NUDGE), "]": () => act.nudge("start", NUDGE) },
    ],
    ["Nudge its end", { "{": () => act.nudge("end", -NUDGE), "}": () => act.nudge("end", NUDGE) }],
  ],
  "The selection's person": [
    ["Name them", { R: forPerson(focusName) }],
    ["Accept the name that was found", { G: acceptFoundName }],
    ["Merge them into someone", { M: forPerson(act.merge) }],
    ["Split them in two", { D: forPerson(act.split) }],
    ["Save them to the cast", { K: forPerson(saveToCast) }],
    ["Hear and name the next numbered person", { N: nameNext }],
  ],
  "Everything else": [
    ["Find and replace", { "Ctrl F": focusFind, "/": focusFind }],
    ["Pick a face; then Enter", { F: focusNextFace }],
    [
      "Undo, redo",
      { "Ctrl Z": act.undo, "Ctrl Shift Z": act.redo, "Ctrl Y": act.redo },
      ["Ctrl Z", "Ctrl Y"],
    ],
    ["Next side panel", { T: nextTab }],
    ["Export", { X: openExport }],
    ["This sheet", { "?": showKeys }],
  ],
};
const ACTIONS = Object.assign(
  {},
  ...Object.values(KEYS)
    .flat()
    .map(([, keys]) => keys),
);
const NAMES = { " ": "Space", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };
const REPEATS = /[↑↓←→+=,.<>-]/;

export function showKeys() {
  const row = ([what, keys, shown = Object.keys(keys)]) =>
    h(
      "div.row",
      {},
      h("span.grow.faint", {}, what),
      shown.map((key) => h("kbd", {}, key)),
    );
  openDialog(
    "Keys",
    () => [
      h(
        "div.keys",
        { tabIndex: 0, role: "group", ariaLabel: "Keys" },
        Object.entries(KEYS).map(([group, rows]) =>
          h("section", {}, h("h3", {}, group), rows.map(row)),
        ),
      ),
      h(
        "p.faint",
        {},
        "In the transcript, drag across words to select them, and double-click to retype. In the timeline, drag a turn to another lane or by its edges, and scroll to zoom.",
      ),
    ],
    "wide",
  );
}

function nameOf(event) {
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  // Shift and AltGr are how some keyboards reach digits and brackets, so they count only here.
  const shifted = event.shiftKey && /^[A-Z↑↓←→]$/.test(key);
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const alt = event.altKey && /^[A-Z↑↓←→]$/.test(key);
  return [control && "Ctrl", alt && "Alt", shifted && "Shift", key].filter(Boolean).join(" ");
}

const isTyping = (target) => target.matches("input[type=text], .editor");

function onKey(event) {
  const name = nameOf(event);
  const pressesControl = name === "Space" && event.target.matches("button, input, summary");
  if (
    dialogIsOpen() ||
    isTyping(event.target) ||
    pressesControl ||
    !Object.hasOwn(ACTIONS, name) ||
    !model.duration
  )
    return;
  event.preventDefault();
  if (!event.repeat || REPEATS.test(name)) ACTIONS[name]();
}

/** The selected words are copied as a quotation, with who says them and when. */
function onCopy(event) {
  if (isTyping(document.activeElement) || getSelection()?.toString()) return;
  const quoted = selection.spans.map((span) => {
    const { first, last } = /** @type {import("./model.js").Run} */ (span);
    const words =
      selection.kind === "words"
        ? model.words.slice(first, last + 1)
        : wordsIn(span).map((n) => model.words[n]);
    return `${span.person?.name ?? "Nobody"} (${clock(span.start)}): ${textOf(words).replaceAll("\n", " ")}`;
  });
  if (!quoted.length) return;
  event.clipboardData.setData("text/plain", quoted.join("\n"));
  event.preventDefault();
}

// A button that is pressed with the mouse takes no focus, so that Space still plays. A field is left
// only once the click is complete, as saving it may move the button from under the pointer.
const isOnButton = (event) =>
  event.isTrusted && event.detail > 0 && event.target.closest("button") && !dialogIsOpen();
const leaveField = () => /** @type {HTMLElement} */ (document.activeElement).blur();
document.addEventListener("mousedown", (event) => isOnButton(event) && event.preventDefault());
document.addEventListener("click", (event) => isOnButton(event) && leaveField(), true);
document.addEventListener("keydown", onKey);
document.addEventListener("copy", onCopy);
on("edit", () => edit());
