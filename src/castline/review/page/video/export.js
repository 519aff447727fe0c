// The dialog of everything that can be exported or rendered, with its options and a preview.

import { chooser } from "../shared/choose.js";
import { openDialog } from "../shared/dialog.js";
import { download, fill, h, sleep } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { icon } from "../shared/icons.js";
import { jobStatus, jobs, startJobs } from "../shared/jobs.js";
import { get, send } from "../shared/server.js";
import { complain, tell } from "../shared/toast.js";
import { video } from "./model.js";
import { fileOutput, videoOutputs } from "./outputs.js";
import { pause } from "./player.js";
import { allSaved } from "./saving.js";

// Going down the list with the arrow keys does not make a preview of every line.
const PREVIEW_DELAY_MS = 150;
const KEPT_MS = 60_000;

let showJob = () => {};
/** The last list of outputs, so that the dialog opens at once and takes the next key. */
let known;

async function loadOutputs() {
  known = await get("outputs");
}

async function saveFile(request) {
  const response = await send("export", { video, ...request });
  const href = URL.createObjectURL(await response.blob());
  const name = decodeURIComponent(response.headers.get("x-file-name") ?? "");
  download(href, name);
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  tell(`${name} is in your downloads.`);
}

function contents(close, offered) {
  const [about, options] = [h("div"), h("div.fields")];
  const preview = h("div.preview", { tabIndex: 0, role: "group", ariaLabel: "Preview" });
  const [message, status] = [h("p.grow", { role: "status" }), jobStatus()];
  const button = h("button.primary", { onclick: () => run(current) });
  let current;
  let [previewing, busy] = [new AbortController(), false];

  function say(text, state = "") {
    message.textContent = text;
    message.dataset.state = state;
  }

  async function showPreview() {
    previewing.abort();
    previewing = new AbortController();
    const [{ signal }, output] = [previewing, current];
    preview.ariaBusy = true;
    await sleep(PREVIEW_DELAY_MS);
    if (signal.aborted || !preview.isConnected) return;
    const shown = await allSaved()
      .then(() => output.preview(signal))
      .catch((error) => h("p.empty", {}, error.message));
    if (signal.aborted) return;
    fill(preview, shown).ariaBusy = false;
  }

  function onMark(choice) {
    if (!choice || choice.value === current) return;
    current = choice.value;
    fill(about, h("h3", {}, choice.label), h("p.faint", {}, current.description));
    fill(options, current.fields);
    fill(button, icon(current.task ? "film" : "download"), current.task ? "Render" : "Download");
    fill(preview);
    showPreview();
  }

  async function run(output) {
    if (busy) return;
    busy = true;
    say("Exporting…", "busy");
    try {
      await allSaved();
      if (output.task) {
        const [{ id }] = await startJobs({ video, ...output.task() });
        showJob = () => {
          const job = jobs.all.find((one) => one.id === id);
          status.element.hidden = !job;
          if (job) status.update(job);
        };
        showJob();
      } else {
        await saveFile(output.request());
        close(true);
      }
      say("");
    } catch (error) {
      if (preview.isConnected) say(/** @type {Error} */ (error).message, "failed");
      else complain(error);
    }
    busy = false;
  }

  const outputs = [
    ...offered.formats.map((format) => fileOutput(format, offered)),
    ...videoOutputs(offered),
  ];
  const groups = Map.groupBy(outputs, (output) => output.group);
  const choices = offered.groups
    .flatMap((group) => groups.get(group) ?? [])
    .map((value) => ({ ...value, value }));
  options.onchange = showPreview;
  status.element.hidden = true;
  return h(
    "div.export",
    {},
    h(
      "div.formats",
      {},
      chooser({ choices, label: "Find a format", onMark, onPick: ({ value }) => run(value) }),
    ),
    h(
      "div.details",
      {},
      about,
      options,
      preview,
      status.element,
      h("div.row", {}, message, button),
    ),
  );
}

export async function openExport() {
  pause();
  try {
    if (!known) await loadOutputs();
    await openDialog("Export", (close) => contents(close, known), "large");
  } catch (error) {
    complain(error);
  }
}

on("jobs", () => showJob());
on("state", () => known || loadOutputs().catch(() => {}));
