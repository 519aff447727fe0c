// The video and its clock.

import { $, clamp, refill, sleep } from "../shared/dom.js";
import { emit, on } from "../shared/events.js";
import { icon } from "../shared/icons.js";
import { address, get } from "../shared/server.js";
import { clock } from "../shared/text.js";
import { video as id, model } from "./model.js";
import { feed } from "./stream.js";

const SPEEDS = [1, 1.5, 2, 0.5];
const RETRY_MS = 500;
const video = $("#video");
let [stopAt, frame, failures] = [Infinity, 0, 0];
/** @type {{source: string, problem?: string} | null} */
let loaded = null;

/** The time is kept here too, so that the page works with no video and outlives a broken one. */
export const player = { time: 0, playing: false };
let wantsToPlay = false;

export function seek(time) {
  stopAt = Infinity;
  player.time = clamp(time, 0, model.duration);
  video.currentTime = player.time;
  emit("time");
}

export function playSpan(start, end) {
  seek(start);
  stopAt = end;
  play();
}

export function pause() {
  wantsToPlay = false;
  video.pause();
}

function play() {
  wantsToPlay = true;
  // A pause or a seek rejects the promise of a play that has not begun.
  if (video.src) video.play().catch(() => {});
}

export function toggle() {
  stopAt = Infinity;
  if (!video.paused) return pause();
  if (player.time >= model.duration) seek(0);
  play();
}

export function nextSpeed() {
  video.defaultPlaybackRate = SPEEDS[(SPEEDS.indexOf(video.playbackRate) + 1) % SPEEDS.length];
  video.playbackRate = video.defaultPlaybackRate;
  $("#speed").textContent = `${video.playbackRate}×`;
}

function follow() {
  cancelAnimationFrame(frame);
  if (video.paused) return;
  if (video.readyState && !video.seeking) {
    player.time = Math.min(video.currentTime, stopAt - 1e-3, model.duration);
    if (video.currentTime >= stopAt) pause();
    emit("time");
  }
  frame = requestAnimationFrame(follow);
}

function showPlaying() {
  player.playing = !video.paused;
  refill($("#play"), player.playing, () => icon(player.playing ? "pause" : "play"));
  $("#play").ariaLabel = player.playing ? "Pause" : "Play";
  $("#stage").classList.toggle("paused", !player.playing);
  follow();
}

const showClock = () => ($("#clock b").textContent = clock(player.time, 1));

function note(text) {
  $("#stage-note").hidden = !text;
  $("#stage-note").textContent = text;
}

/** The file as it is, or encoded on the way if the browser cannot play that. */
function attach() {
  if (model.media.native && failures < 2) video.src = address("file", { video: id });
  else feed(video, model.media, model.duration).catch(cannotPlay);
}

const cannotPlay = () => note("This browser cannot play H.264. Try another.");

/** An error is the file's fault only if it comes back while the server answers. */
async function recover() {
  while (!(await get("about").catch(() => null))) await sleep(RETRY_MS);
  failures += 1;
  if (failures > 3) cannotPlay();
  else attach();
}

function load() {
  const { media, size, duration, source } = model;
  $("#clock span").textContent = clock(duration);
  if (loaded) {
    if (loaded.source !== source || loaded.problem !== media.problem) location.reload();
    return;
  }
  loaded = { source, problem: media.problem };
  if (size[0]) $("#screen").style.setProperty("--shape", size[0] / size[1]);
  note(media.problem ?? (size[0] ? "" : "Sound only"));
  if (!media.problem) attach();
  showPlaying();
  showClock();
}

video.onloadedmetadata = () => {
  video.currentTime = player.time;
  if (wantsToPlay) play();
};
video.onended = () => {
  pause();
  player.time = model.duration;
  emit("time");
};
// Boxes are fractions of each frame, whose shape can change in mid-file.
video.onresize = () =>
  video.videoWidth &&
  $("#screen").style.setProperty("--shape", video.videoWidth / video.videoHeight);
video.onerror = recover;
video.onplay = video.onpause = showPlaying;
video.onclick = $("#play").onclick = toggle;
$("#speed").onclick = nextSpeed;
on("state", load);
on("reconnected", () => (failures = 0));
on("time", showClock);
