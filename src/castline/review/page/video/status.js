// Saying whether everything is saved, and holding on to what is not.

import { $, h, keyedList, refill } from "../shared/dom.js";
import { emit, on } from "../shared/events.js";
import { icon } from "../shared/icons.js";
import { connection } from "../shared/server.js";
import { count } from "../shared/text.js";
import { model, personNamed } from "./model.js";
import { discard, unsaved } from "./saving.js";

function standing() {
  const waiting = unsaved.pending.filter((correction) => !correction.saved).length;
  const failed = unsaved.refused.length + (unsaved.trouble ? waiting : 0);
  if (failed) return ["failed", `${count(failed, "change")} not saved`];
  if (waiting) return ["saving", "Saving…"];
  if (Object.keys(unsaved.drafts).length) return ["typing", "Not saved yet"];
  if (connection.lost) return ["lost", "Saved, but castline has stopped"];
  const isBehind = unsaved.pending.some((correction) => !correction.logged);
  return isBehind ? ["applying", "Saved, applying…"] : ["saved", "All saved"];
}

function refusalRow(refusal) {
  const { action } = refusal;
  const typed = action.kind === "rename" ? action.name : action.text;
  const canRetype =
    action.kind === "reword" || (action.kind === "rename" && personNamed(action.old));
  const again = () => {
    discard(refusal);
    emit("retype", action);
  };
  const element = h(
    "div.notice",
    {},
    icon("warning"),
    h(
      "div.grow",
      {},
      h("p", {}, h("b", {}, "Not saved. "), refusal.problem),
      typed && h("blockquote", { dir: "auto", tabIndex: 0 }, typed),
    ),
    typed && canRetype && h("button.small", { onclick: again }, "Edit again"),
    h("button.small", { onclick: () => discard(refusal) }, typed ? "Discard" : "Dismiss"),
  );
  return { element, update() {} };
}

const showRefusals = keyedList($("#refusals"), (refusal) => refusal.id, refusalRow);

function draw() {
  if (!model.revision) return;
  const [state, words] = standing();
  $("#saved").dataset.state = state;
  refill($("#saved"), words, () => [state === "saved" && icon("check"), words]);
  $("#trouble").hidden = !unsaved.trouble || state !== "failed";
  $("#trouble p").textContent =
    `${unsaved.trouble} Your changes wait here, and are saved as soon as that works.`;
  showRefusals(unsaved.refused);
  document.body.toggleAttribute("data-deciding", unsaved.pending.length > 0);
}

addEventListener("beforeunload", (event) => {
  // A correction that is refused after the page has gone would take its typed text with it.
  if (!["saved", "lost"].includes(standing()[0])) event.preventDefault();
});
on("saving lost reconnected", draw);
