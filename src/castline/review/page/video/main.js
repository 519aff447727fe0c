// Starts the page of one video, and runs its header. Each other part listens for itself.

import "../shared/shell.js";
import { $, fill, h } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { redo, undo } from "./actions.js";
import "./changes.js";
import { openExport } from "./export.js";
import { showKeys } from "./keys.js";
import { loadLevels } from "./lanes.js";
import { model } from "./model.js";
import "./overview.js";
import { seek } from "./player.js";
import { connect, unsaved } from "./saving.js";
import { stepTurn } from "./selection.js";
import "./status.js";
import "./timeline.js";

function drawHeader() {
  document.title = `${model.title} · castline`;
  $("#title").textContent = model.title;
  const last = model.history.at(-1);
  $("#undo").disabled = !last && !unsaved.pending.length;
  $("#undo").title = last ? `Undo: ${last}` : "Undo";
  $("#redo").disabled = !model.redo;
  $("#redo").title = model.redo ? `Redo: ${model.redo}` : "Redo";
}

const clicks = {
  undo,
  redo,
  help: showKeys,
  export: openExport,
  previous: () => stepTurn(-1),
  next: () => stepTurn(1),
};
for (const [id, action] of Object.entries(clicks)) $(`#${id}`).onclick = () => action();
on("state", drawHeader);

try {
  await connect();
  const time = Number(new URLSearchParams(location.search).get("t"));
  if (time) seek(time + 0.001);
  // The timeline is of use without the sound's level too.
  loadLevels().catch(() => {});
} catch (error) {
  $("#title").textContent = "This video cannot be opened";
  fill($("#inspector"), h("p.advice", { role: "alert" }, /** @type {Error} */ (error).message));
}
