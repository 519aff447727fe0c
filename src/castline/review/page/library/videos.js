// The videos, each with its state and its people.

import { about, chooseAnalysis } from "../shared/analyse.js";
import { $, fill, h, keyedList } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { icon, tool } from "../shared/icons.js";
import { isOpen, jobStatus, jobs, startJobs } from "../shared/jobs.js";
import { picture } from "../shared/portraits.js";
import { get, pageOf } from "../shared/server.js";
import { clock, count } from "../shared/text.js";
import { complain } from "../shared/toast.js";
import { cutCameras, exportCatalogue } from "./exports.js";
import { avatar, pager, summaryOf, whenInView } from "./summaries.js";

const [SCREENFUL, MOST_FACES] = [24, 6];

/** @type {{id: string, title: string, savedAt: number | null}[] | null} */
let videos = null;
let jobOf = new Map();

const isIdle = (video) => !video.savedAt && !(jobOf.has(video.id) && isOpen(jobOf.get(video.id)));

async function analyse(some, again = false) {
  const title = `Analyse ${some.length === 1 ? some[0].title : count(some.length, "video")}`;
  const task = await (again
    ? chooseAnalysis(`${title} again`, "Analyse", "again")
    : chooseAnalysis(title, "Analyse"));
  if (task) await startJobs(...some.map(({ id }) => ({ ...task, video: id }))).catch(complain);
}

function describe({ id }, { duration, hasPicture, hasWords, people }, poster, details) {
  const inOrder = people.toSorted((a, b) => b.seconds - a.seconds);
  const [named, unnamed] = [true, false].map((kind) =>
    inOrder.filter((person) => person.named === kind),
  );
  const names = named.map(({ name }) => name).join(", ");
  const others = people.length ? count(people.length, "speaker") : "Nobody was found";
  const time = inOrder.find(({ views }) => views.length)?.views[0][0] ?? duration / 2;
  fill(
    poster,
    icon(hasPicture ? "film" : "sound"),
    hasPicture && picture("frame", { video: id, time }),
    h("span.length", {}, clock(duration)),
  );
  fill(
    details,
    h(
      "div.row",
      {},
      h(
        "div.avatars.grow",
        {},
        inOrder.slice(0, MOST_FACES).map((person) => avatar(id, person)),
      ),
      unnamed.length > 0
        ? h("span.badge.unsure", {}, `${unnamed.length} to name`)
        : named.length > 0 && h("span.badge", {}, "Named"),
    ),
    h(
      "div.row",
      {},
      h("p.names.grow", { dir: "auto" }, names || others),
      !hasWords && h("span.badge.plain", {}, "No words"),
    ),
  );
}

function card(first) {
  const [poster, details, status] = [
    h("div.poster", {}, icon("film")),
    h("div.about"),
    jobStatus(),
  ];
  const link = h("a", { title: first.title }, first.title);
  const start = h(
    "button.small",
    { ariaLabel: `Analyse ${first.title}`, onclick: () => analyse([first]) },
    "Analyse",
  );
  const idle = h("div.row", {}, h("span.faint.grow", {}, "Not analysed yet"), start);
  const again = tool("again", "Analyse again", () => analyse([first], true), {
    ariaLabel: `Analyse ${first.title} again`,
  });
  const heading = h("div.row", {}, h("h2.grow", {}, link), again);
  const element = h("li.video", {}, poster, heading, details, idle, status.element);
  let shownAt = null;
  function update(video) {
    const job = jobOf.get(video.id);
    const hasNews = Boolean(job) && job.state !== "done";
    status.element.hidden = !hasNews;
    if (hasNews) status.update(job);
    idle.hidden = Boolean(video.savedAt) || hasNews;
    details.hidden = !video.savedAt;
    again.hidden = !video.savedAt || (hasNews && isOpen(job));
    if (!video.savedAt || video.savedAt === shownAt) return;
    shownAt = video.savedAt;
    link.href = pageOf(video.id);
    whenInView(element, () =>
      summaryOf(video.id, video.savedAt).then(
        (summary) => describe(video, summary, poster, details),
        (error) => fill(details, h("p.problem", {}, error.message)),
      ),
    );
  }
  return { element, update };
}

const showCards = keyedList($("#video-list"), (video) => video.id, card);

const draw = pager($("#more-videos"), SCREENFUL, (most) => {
  if (!videos) return 0;
  const typed = $("#video-filter").value.trim().toLowerCase();
  const fitting = videos.filter(({ title }) => title.toLowerCase().includes(typed));
  // What is being worked on comes first, so that it is in view in a large library.
  const rank = ({ id, savedAt }) => (jobOf.has(id) ? Number.MAX_SAFE_INTEGER : (savedAt ?? 0));
  if ($("#video-order").value === "recent") fitting.sort((a, b) => rank(b) - rank(a));
  const idle = videos.filter(isIdle).length;
  showCards(fitting.slice(0, most));
  $("#video-count").textContent = videos.length || "";
  $("#welcome").hidden = videos.length > 0;
  $("#video-tools").hidden = !videos.length;
  $("#no-videos").hidden = !videos.length || fitting.length > 0;
  $("#multicam").hidden = videos.filter(({ savedAt }) => savedAt).length < 2;
  $("#catalogue").hidden = !videos.some(({ savedAt }) => savedAt);
  $("#analyse-all").hidden = idle < 2;
  $("#analyse-all").textContent = `Analyse ${idle} new`;
  return fitting.length;
});

export async function showVideos() {
  videos = await get("videos").catch(() => videos);
  draw();
}

/** Where the command was given one video, it is analysed and then opened. */
async function openSingle() {
  const [[video], running] = await Promise.all([get("videos"), get("jobs")]);
  if (video.savedAt) return;
  on("job-ended", (job) => job.state === "done" && location.assign(pageOf(video.id)));
  if (!running.length) analyse([video]);
}

$("#video-filter").oninput = $("#video-order").onchange = () => draw(true);
$("#analyse-all").onclick = () => analyse(videos?.filter(isIdle));
$("#catalogue").onclick = exportCatalogue;
$("#multicam").onclick = () => cutCameras(videos?.filter(({ savedAt }) => savedAt));
on("jobs", () => {
  jobOf = new Map(
    jobs.all.filter(({ task }) => task.kind === "analyse").map((job) => [job.task.video, job]),
  );
  draw();
});
on("job-ended", showVideos);
addEventListener("focus", showVideos);
about.then(({ single }) => single && openSingle());
