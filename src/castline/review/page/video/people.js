// A card for each person, with any name that was found for them.

import { $, h, keyedList, refill, setText } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { icon, tool } from "../shared/icons.js";
import { picture, portrait } from "../shared/portraits.js";
import { clock, count, length } from "../shared/text.js";
import { merge, rename, split } from "./actions.js";
import { saveToCast } from "./cast.js";
import { during, model, personNamed, video } from "./model.js";
import { player, playSpan, seek } from "./player.js";
import { refuse, setDraft, unsaved } from "./saving.js";
import { hear, owner } from "./selection.js";

const cards = new WeakMap();
let speaking = [];
let lastNamed = -1;

const offersOf = (person) => (person.named ? [] : person.found.filter((found) => !found.applied));

function hearSample(person) {
  if (person.sample) hear({ start: person.sample[0], end: person.sample[1], person });
}

export function focusName(person) {
  cards.get(person)?.input.focus();
  cards.get(person)?.input.select();
}

/** Plays the next numbered person, and puts the cursor in their name. */
export function nameNext() {
  const numbered = model.people.filter((person) => !person.named);
  const person = numbered.find((other) => other.seat > lastNamed) ?? numbered.at(0);
  if (!person) return;
  lastNamed = person.seat;
  hearSample(person);
  focusName(person);
}

/** The person whose found name the key accepts: the selection's, or else the first who has one. */
const nextOffered = () =>
  [owner(), ...model.people].find((person) => person && offersOf(person).length);

export function acceptFoundName() {
  const person = nextOffered();
  if (person) rename(person, offersOf(person)[0].name);
}

function nameField(person) {
  const input = h("input", { type: "text", spellcheck: false, autocomplete: "off", dir: "auto" });
  const key = `name ${person.seat}`;
  const saved = () => (person.named ? person.name : "");
  const show = () => {
    const value = unsaved.drafts[key] ?? saved();
    if (input.value !== value) input.value = value;
    input.classList.toggle("draft", key in unsaved.drafts);
    input.placeholder = `Name ${person.name}…`;
    input.ariaLabel = `Name of ${person.name}`;
  };
  input.oninput = () => setDraft(key, input.value === saved() ? undefined : input.value);
  input.onblur = async () => {
    const typed = unsaved.drafts[key];
    // The field is still the active one when it is the window that lost the focus.
    if (typed === undefined || document.activeElement === input || !model.people.includes(person))
      return;
    if (await rename(person, typed)) setDraft(key, undefined);
    show();
  };
  input.onkeydown = (event) => {
    if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    if (event.key === "Escape") setDraft(key, undefined);
    cards.get(person).element.focus();
    show();
  };
  return { input, show };
}

function evidenceOf({ cue, start, end, text, box }) {
  const time = (start + end) / 2;
  const [x1, y1, x2, y2] = (box ?? []).map((side) => `${100 * side}%`);
  const onclick = () => (box ? seek(time) : playSpan(start, end));
  return h(
    "button.evidence",
    { onclick, title: `Go to ${clock(start)}` },
    box &&
      h(
        "span.frame",
        {},
        picture("frame", { video, time }),
        h("i", { "--x1": x1, "--y1": y1, "--x2": x2, "--y2": y2 }),
      ),
    h("span.time", {}, `${cue === "overlays" ? "On screen" : "Said"} at ${clock(start)}`),
    h("q", { dir: "auto" }, text),
  );
}

function foundNames(person) {
  const applied = person.found.find((found) => found.name === person.name);
  if (applied) {
    const about = [applied.role, "found in the video"].filter(Boolean).join(" · ");
    return h(
      "details",
      {},
      h("summary.time", {}, about),
      applied.evidence.slice(0, 2).map(evidenceOf),
    );
  }
  return offersOf(person)
    .slice(0, 2)
    .map((found, n) =>
      h(
        "div.offer",
        {},
        h(
          "div.row",
          {},
          h("b.grow", { dir: "auto" }, `${found.name}?`),
          h(
            "button.small",
            { ariaLabel: `Accept ${found.name}`, onclick: () => rename(person, found.name) },
            "Accept",
            !n && person === nextOffered() && h("kbd", {}, "G"),
          ),
        ),
        found.role && h("p.time", {}, found.role),
        found.evidence.slice(0, n ? 1 : 2).map(evidenceOf),
      ),
    );
}

function card(person) {
  const { input, show } = nameField(person);
  const digit = person.seat < 9 ? `${person.seat + 1}` : "";
  const [faces, found, talk, turns] = [h("div"), h("div.found"), h("span"), h("span.time.grow")];
  const sample = h(
    "button.small",
    { title: "Hear a sample", onclick: () => hearSample(person) },
    icon("play"),
    talk,
  );
  const splitter = tool("split", "Split in two", () => split(person));
  const element = h(
    "article.card",
    { tabIndex: -1 },
    h(
      "div.row",
      {},
      h("span.key", { title: digit && `Press ${digit} to give them the selection` }, digit),
      input,
    ),
    faces,
    h(
      "div.row.actions",
      {},
      sample,
      turns,
      tool("merge", "Merge into someone else", () => merge(person)),
      splitter,
      tool("cast", "Save to cast", () => saveToCast(person)),
    ),
    found,
  );
  const view = (one) =>
    h(
      "button",
      { ariaLabel: `Go to ${clock(one[0])}`, tabIndex: -1, onclick: () => seek(one[0]) },
      portrait(video, one),
    );
  function update() {
    show();
    element.ariaLabel = person.name;
    element.style.setProperty("--person", person.colour);
    setText(talk, length(person.seconds));
    setText(turns, person.turns.length ? count(person.turns.length, "turn") : "Only seen");
    sample.disabled = !person.sample;
    splitter.disabled = person.turns.length < 2;
    refill(faces, person.views, () =>
      person.views.length
        ? h("div.portraits", {}, person.views.map(view))
        : model.size[0] > 0 && h("p.unseen", {}, "Heard, but not seen"),
    );
    refill(found, [person.name, person.found, person === nextOffered()], () => foundNames(person));
  }
  cards.set(person, { element, input, update });
  return { element, update };
}

const showCards = keyedList($("#cards"), (person) => person, card);

function draw() {
  showCards(model.people);
  $("#people-count").textContent = model.people.length;
  $("#nobody").hidden = model.people.length > 0;
  markSpeaking();
}

function markSpeaking() {
  const now = during(model.turns, player.time).map((turn) => turn.person);
  for (const person of [...speaking, ...now]) {
    cards.get(person)?.element.classList.toggle("speaking", now.includes(person));
  }
  speaking = now;
}

/** A name that was being typed for someone who has gone stays on show, as a change not saved. */
function keepOrphanedDrafts() {
  for (const [key, name] of Object.entries(unsaved.drafts)) {
    if (!key.startsWith("name ") || model.people.some((person) => key === `name ${person.seat}`))
      continue;
    setDraft(key, undefined);
    if (!personNamed(name.trim()))
      refuse({ kind: "rename", name }, "That person was merged or removed.");
  }
}

on("state", draw);
on("state", () => queueMicrotask(keepOrphanedDrafts));
on("selection", () =>
  queueMicrotask(() => model.people.some((person) => offersOf(person).length) && draw()),
);
on("time", markSpeaking);
on("focus-card", (person) => (cards.get(person) ?? cards.get(model.people[0]))?.element.focus());
on("retype", ({ kind, old, name }) => {
  const person = kind === "rename" && personNamed(old);
  if (!person) return;
  setDraft(`name ${person.seat}`, name);
  draw();
  focusName(person);
});
