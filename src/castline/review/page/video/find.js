// The bar above the transcript: find and replace, the doubtful words, and getting words at all.

import { chooseAnalysis } from "../shared/analyse.js";
import { $, pickFiles } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { jobStatus, jobs, startJobs } from "../shared/jobs.js";
import { get, upload } from "../shared/server.js";
import { complain } from "../shared/toast.js";
import { model, video } from "./model.js";
import { player, playSpan, seek } from "./player.js";
import { correct, unsaved } from "./saving.js";
import { quote, selection, selectWords } from "./selection.js";
import { showTab } from "./tabs.js";
import { mark, panel, transcript } from "./transcript.js";

const [field, replacement, matchCase] = [$("#find"), $("#replacement"), $("#match-case")];
/** @type {[number, number][]} The first and last word of each match. */
let matches = [];
/** @type {Promise<void>} */
let searching = Promise.resolve();

export function focusFind() {
  showTab("transcript");
  field.focus();
  field.select();
}

function showMatches(found) {
  matches = found;
  transcript.matches = new Set(
    found.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, n) => first + n)),
  );
  showCount();
  mark();
}

const selectedMatch = () =>
  matches.findIndex(([first, last]) => first === selection.first && last === selection.last);

function showCount() {
  const place = selectedMatch() + 1;
  $("#find-more").hidden = !field.value.trim();
  $("#matches").textContent =
    field.value.trim() && (place ? `${place} of ${matches.length}` : `${matches.length} found`);
}

/** The server finds the words, so that "Replace all" changes just those that are marked. */
function search() {
  const text = field.value.trim();
  if (!text || unsaved.pending.length) return showMatches([]);
  showCount();
  searching = get("find", { video, text, match_case: matchCase.checked }).then((found) => {
    const isCurrent = found.revision === model.revision && !unsaved.pending.length;
    if (text === field.value.trim() && isCurrent) showMatches(found.matches);
  }, complain);
}

/** The next of some ranges of words after the selection or the playhead, going round at the end. */
function following(ranges, direction) {
  const at =
    selection.kind === "words"
      ? selection.first
      : model.words.findIndex((word) => word.end > player.time) - 0.5;
  const next =
    direction > 0 ? ranges.find(([first]) => first > at) : ranges.findLast(([first]) => first < at);
  return next ?? ranges.at(direction > 0 ? 0 : -1);
}

async function goToMatch(direction) {
  await searching;
  const match = following(matches, direction);
  if (!match) return;
  selectWords(match[0], match[1]);
  seek(model.words[match[0]].start);
}

/** The replacement, inside the punctuation that stands around a match. */
function replaced([first, last]) {
  const { text } = quote(first, last);
  return (
    replacement.value.trim() &&
    /^\p{P}*/u.exec(text)?.[0] + replacement.value.trim() + /\p{P}*$/u.exec(text)?.[0]
  );
}

async function replaceOne() {
  await searching;
  const match = matches[selectedMatch()];
  if (!match) return goToMatch(1);
  const next = following(matches, 1);
  const action = { kind: "reword", words: quote(...match), text: replaced(match) };
  selectWords(next[0], next[1]);
  seek(model.words[next[0]].start);
  correct(action);
}

async function replaceAll() {
  await searching;
  if (!matches.length) return;
  const expected = matches.map((match) => [...match, model.words[match[0]].text, replaced(match)]);
  correct({
    kind: "replace",
    old: field.value,
    text: replacement.value,
    match_case: matchCase.checked,
    matches: matches.length,
    expected,
  });
}

function doubtfulRanges() {
  const ranges = [];
  for (const [n, word] of model.words.entries()) {
    if (!word.doubtful && !word.misheard) continue;
    if (ranges.at(-1)?.[1] === n - 1 && model.words[n - 1].person === word.person)
      ranges.at(-1)[1] = n;
    else ranges.push([n, n]);
  }
  return ranges;
}

export function nextDoubtfulWords() {
  const range = following(doubtfulRanges(), 1);
  if (!range) return;
  showTab("transcript");
  selectWords(range[0], range[1]);
  playSpan(Math.max(model.words[range[0]].start - 0.3, 0), model.words[range[1]].end + 0.3);
}

async function transcribe() {
  const task = await chooseAnalysis(`Transcribe ${model.title}`, "Transcribe", "words");
  if (task) await startJobs({ ...task, video }).catch(complain);
}

function addSubtitles([file]) {
  upload("add_subtitles", { video }, file)
    .then(() => startJobs({ kind: "analyse", video }))
    .catch(complain);
}

const status = jobStatus();
$("#no-words").append(status.element);
on("jobs", () => {
  const job = jobs.all.find(
    ({ task, state }) => task.kind === "analyse" && task.video === video && state !== "done",
  );
  status.element.hidden = !job;
  if (job) status.update(job);
});

field.oninput = matchCase.onchange = search;
$("#finder").addEventListener("keydown", (event) => {
  if (event.isComposing || event.target.type !== "text") return;
  if (event.key === "Escape") panel.focus();
  else if (event.key === "Enter" && event.target === replacement) replaceOne();
  else if (event.key === "Enter") goToMatch(event.shiftKey ? -1 : 1);
});
$("#previous-match").onclick = () => goToMatch(-1);
$("#next-match").onclick = () => goToMatch(1);
$("#replace").onclick = replaceOne;
$("#replace-all").onclick = replaceAll;
$("#doubtful").onclick = nextDoubtfulWords;
$("#transcribe").onclick = transcribe;
$("#add-subtitles").onclick = () => pickFiles("", false, addSubtitles);
on("selection", showCount);
on("state", () => {
  const doubtful = doubtfulRanges().length;
  $("#finder").hidden = !model.words.length;
  $("#no-words").hidden = model.words.length > 0;
  $("#doubtful").hidden = !doubtful;
  $("#doubtful .count").textContent = doubtful;
  search();
});
