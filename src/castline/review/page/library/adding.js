// Adding files, by dropping or choosing them. A bad one gets its message, and the rest go on.

import { about, chooseAnalysis } from "../shared/analyse.js";
import { $, h, pickFiles } from "../shared/dom.js";
import { icon, tool } from "../shared/icons.js";
import { startJobs } from "../shared/jobs.js";
import { get, upload } from "../shared/server.js";
import { count } from "../shared/text.js";
import { showVideos } from "./videos.js";

let [copying, waiting] = [Promise.resolve(), 0];

const stemOf = (name) => name.replace(/\.[^.]*$/, "");

/** A row for one file. `run` does the work, and leaves the row only if that fails. */
function transfer(file) {
  const stop = new AbortController();
  const [words, bar] = [
    h("span.grow", {}, `Copying ${file.name}`),
    h("progress", { value: 0, ariaLabel: "Progress" }),
  ];
  const closer = tool("close", `Dismiss ${file.name}`, () => {
    stop.abort();
    row.remove();
  });
  const row = $("#transfers").appendChild(
    h("div.notice.plain", {}, icon("upload"), words, bar, closer),
  );
  const options = { signal: stop.signal, onProgress: (share) => (bar.value = share) };
  return async (work) => {
    try {
      await work(options);
      row.remove();
    } catch (error) {
      row.replaceChildren(
        icon("warning"),
        h("span.grow", {}, /** @type {Error} */ (error).message),
        closer,
      );
      row.classList.remove("plain");
    }
  };
}

async function addVideo(file, subtitles, task, run) {
  await run(async (options) => {
    const video = await upload("add_video", {}, file, options);
    if (subtitles) await transfer(subtitles)(() => upload("add_subtitles", { video }, subtitles));
    await startJobs({ ...task, video, new_subtitles: Boolean(subtitles) });
    await showVideos();
  });
}

/** Subtitles that come alone go to the library's video of the same name. */
async function addSubtitles(file, run) {
  await run(async () => {
    const video = (await get("videos")).find(
      ({ title }) => stemOf(title) === stemOf(file.name),
    )?.id;
    if (!video)
      throw new Error(`${file.name} has no video of the same name. Add the two together.`);
    await upload("add_subtitles", { video }, file);
    await startJobs({ kind: "analyse", video, new_subtitles: true });
  });
}

async function add(files) {
  const { subtitleEndings, single } = await about;
  if (single || !files.length) return;
  const isSubtitles = ({ name }) =>
    subtitleEndings.some((ending) => name.toLowerCase().endsWith(ending));
  const [videos, subtitles] = [
    files.filter((file) => !isSubtitles(file)),
    files.filter(isSubtitles),
  ];
  const title = `Add ${videos.length === 1 ? videos[0].name : count(videos.length, "file")}`;
  const task = videos.length ? await chooseAnalysis(title, "Add") : {};
  if (!task) return;
  location.hash = "videos";
  const isPair = (video, file) => files.length === 2 || stemOf(video.name) === stemOf(file.name);
  for (const file of videos) {
    const run = transfer(file);
    enqueue(() =>
      addVideo(
        file,
        subtitles.find((one) => isPair(file, one)),
        task,
        run,
      ),
    );
  }
  for (const file of subtitles.filter((one) => !videos.some((video) => isPair(video, one)))) {
    const run = transfer(file);
    enqueue(() => addSubtitles(file, run));
  }
}

function enqueue(work) {
  waiting += 1;
  copying = copying.then(work).then(() => void (waiting -= 1));
}

const showTarget = (shown) => document.body.classList.toggle("dropping", shown);

addEventListener("dragover", (event) =>
  showTarget(Boolean(event.dataTransfer?.types.includes("Files"))),
);
addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
addEventListener("drop", (event) => {
  showTarget(false);
  add([...(event.dataTransfer?.files ?? [])]);
});
addEventListener("beforeunload", (event) => waiting && event.preventDefault());
$("#add").onclick = $("#add-first").onclick = () => pickFiles("", true, add);
