// What the last correction did, what else changed because of it, and the corrections before it.

import { $, h, refill } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { icon } from "../shared/icons.js";
import { clock, count } from "../shared/text.js";
import { tell } from "../shared/toast.js";
import { mergeInto } from "./actions.js";
import { model, personNamed, textIn } from "./model.js";
import { correct } from "./saving.js";
import { hear } from "./selection.js";
import { isShown, showCount, showTab } from "./tabs.js";

const MOST_LISTED = 300;

function alsoChanged({ changes, faces }) {
  const parts = [
    changes.length && count(changes.length, "other turn"),
    faces && count(faces, "face"),
  ];
  return parts.some(Boolean) ? `${parts.filter(Boolean).join(" and ")} changed with it.` : "";
}

/** A numbered person whose turn went to a name may be that person altogether. */
function offerToMerge({ kind, speech, to }) {
  const from = kind === "give" && personNamed(speech[0].person);
  return (
    from &&
    !from.named &&
    personNamed(to)?.named && [`Merge all of ${from.name}`, () => mergeInto(from.name, to)]
  );
}

function item({ start, end, was, now }) {
  const who = (name) =>
    h("span.who", { "--person": personNamed(name)?.colour ?? "gray" }, name ?? "Nobody");
  const span = { start, end, person: personNamed(now) };
  return h(
    "div.item",
    {},
    h(
      "button.summary",
      { onclick: () => hear(span) },
      h(
        "span.row",
        {},
        who(was),
        icon("arrow"),
        who(now),
        h("span.grow"),
        h("span.time", {}, clock(start)),
      ),
      h("span.faint", { dir: "auto" }, textIn(span)),
    ),
  );
}

function draw() {
  const { outcome, history, revision } = model;
  const changes = outcome?.changes ?? [];
  showCount("changes", changes.length);
  if (!isShown("changes")) return;
  refill($("#changes"), [revision, outcome?.summary], () => [
    outcome &&
      h("p.lead", {}, h("b", {}, outcome.summary), alsoChanged(outcome) || "Nothing else changed."),
    changes.slice(0, MOST_LISTED).map(item),
    changes.length > MOST_LISTED &&
      h("p.empty", {}, `${changes.length - MOST_LISTED} more are marked in the timeline.`),
    history.length
      ? [
          h("h2.group", {}, "Your corrections, latest first"),
          h(
            "ol.history",
            {},
            history.toReversed().map((line) => h("li", {}, line)),
          ),
        ]
      : h("p.empty", {}, "A correction also fixes the turns like it. Those are listed here."),
  ]);
}

function announce({ id, action, outcome }) {
  if (action.kind === "rename") return;
  tell(
    `${outcome.summary}. ${alsoChanged(outcome)}`,
    outcome.changes.length > 0 && ["Show", () => showTab("changes")],
    offerToMerge(action),
    action.kind !== "undo" && ["Undo", () => correct({ kind: "undo", of: id })],
  );
}

on("state tab", draw);
on("outcome", announce);
