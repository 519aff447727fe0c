// The server's queue of long work: following it, and the list that the header's button opens.

import { openDialog } from "./dialog.js";
import { $, download, h, keyedList, refill } from "./dom.js";
import { emit, on } from "./events.js";
import { icon, tool } from "./icons.js";
import { address, get, post } from "./server.js";
import { complain, tell } from "./toast.js";

const [BUSY_POLL_MS, IDLE_POLL_MS] = [500, 2500];
const MOST_LISTED = 100;
const STATES = { waiting: "Waiting", running: "Starting", done: "Done", cancelled: "Cancelled" };

/** @type {{all: any[]}} */
export const jobs = { all: [] };
/** The jobs that this tab started. Their files are downloaded as soon as they are made. */
const own = new Set();
let [timer, asked] = [0, 0];
let drawList = () => {};

export const isOpen = (job) => job.state === "waiting" || job.state === "running";

async function poll() {
  clearTimeout(timer);
  const mine = ++asked;
  const fresh = await get("jobs").catch(() => jobs.all);
  if (mine !== asked) return;
  const wasOpen = new Set([...own, ...jobs.all.filter(isOpen).map((job) => job.id)]);
  jobs.all = fresh;
  emit("jobs");
  for (const job of fresh) if (wasOpen.has(job.id) && !isOpen(job)) finish(job);
  timer = setTimeout(poll, fresh.some(isOpen) ? BUSY_POLL_MS : IDLE_POLL_MS);
}

function finish(job) {
  emit("job-ended", job);
  if (!own.delete(job.id)) return;
  if (job.ending.problem) complain(new Error(job.ending.problem));
  if (!job.ending.file) return;
  download(address("made", { job: job.id }));
  tell(`${job.ending.file} is in your downloads.`);
}

export async function startJobs(...tasks) {
  const started = await post("add_jobs", { tasks });
  for (const job of started) own.add(job.id);
  await poll();
  return started;
}

/** `verb` is "cancel", "retry" or "dismiss". */
async function changeJobs(verb, ...some) {
  const ids = some.map((job) => job.id);
  try {
    await post(`${verb}_jobs`, { ids });
  } catch (error) {
    return complain(error);
  }
  if (verb === "retry") for (const id of ids) own.add(id);
  await poll();
}

/** A job's state in words, its bar, and the buttons that suit it. */
export function jobStatus() {
  const [words, bar, controls] = [
    h("span.grow"),
    h("progress", { ariaLabel: "Progress" }),
    h("span.row"),
  ];
  const element = h("div.status", {}, h("div.row", {}, words, controls), bar);
  function update(job) {
    const step = job.state === "running" && job.step;
    const share = step ? step.share : null;
    const percent = share === null ? "" : `, ${Math.floor(100 * share)}%`;
    words.textContent = job.ending.problem ?? (step ? step.name + percent : STATES[job.state]);
    element.dataset.state = job.state;
    bar.hidden = job.state !== "running";
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
    const button = (verb, label) =>
      h("button.small", { onclick: () => changeJobs(verb, job) }, label);
    refill(controls, [job.id, job.state], () => [
      isOpen(job) && button("cancel", "Cancel"),
      job.state === "cancelled" && button("retry", "Resume"),
      job.state === "failed" && button("retry", "Try again"),
      job.ending.file &&
        h(
          "a.button.small",
          { href: address("made", { job: job.id }), download: "" },
          icon("download"),
          "Download",
        ),
    ]);
  }
  return { element, update };
}

function jobRow(first) {
  const [status, notices] = [jobStatus(), h("p.faint.notices")];
  const dismiss = tool("close", `Remove ${first.title} from the list`, () =>
    changeJobs("dismiss", first),
  );
  const element = h(
    "li.job",
    {},
    h("div.row", {}, h("b.grow", {}, first.title), dismiss),
    status.element,
    notices,
  );
  function update(job) {
    status.update(job);
    dismiss.hidden = isOpen(job);
    notices.textContent = job.ending.notices.join("\n");
  }
  return { element, update };
}

function showJobs() {
  const [list, note] = [h("ul.jobs"), h("p.faint")];
  const finished = () => jobs.all.filter((job) => !isOpen(job));
  const cancel = h(
    "button",
    { onclick: () => changeJobs("cancel", ...jobs.all.filter(isOpen)) },
    "Cancel all",
  );
  const clear = h(
    "button",
    { onclick: () => changeJobs("dismiss", ...finished()) },
    "Clear finished",
  );
  const show = keyedList(list, (job) => job.id, jobRow);
  drawList = () => {
    const inOrder = [...jobs.all.filter(isOpen), ...finished().reverse()];
    const more = inOrder.length - MOST_LISTED;
    show(inOrder.slice(0, MOST_LISTED));
    note.textContent =
      more > 0
        ? `And ${more} more.`
        : "Work goes on when you close the page, and resumes after a restart.";
    cancel.disabled = !jobs.all.some(isOpen);
    clear.disabled = !finished().length;
  };
  drawList();
  openDialog("Jobs", () => [list, note, h("div.row.buttons", {}, cancel, clear)], "medium");
}

$("#jobs").onclick = showJobs;
on("jobs", () => {
  $("#jobs .count").textContent = jobs.all.filter(isOpen).length || "";
  drawList();
});
poll();
