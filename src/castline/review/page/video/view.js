// The part of the video that the timeline shows.

import { clamp } from "../shared/dom.js";
import { emit, on } from "../shared/events.js";
import { model } from "./model.js";
import { player } from "./player.js";

const [FIRST_SECONDS, FEWEST_SECONDS] = [60, 2];
export const ZOOM_STEP = 1.8;

export const view = { start: 0, seconds: FIRST_SECONDS };

export function show(start, seconds = view.seconds) {
  view.seconds = Math.min(Math.max(seconds, FEWEST_SECONDS), model.duration);
  view.start = clamp(start, 0, model.duration - view.seconds);
  emit("view");
}

/** Zooms in by a factor, keeping one moment where it is. */
export function zoom(factor, about = clamp(player.time, view.start, view.start + view.seconds)) {
  const seconds = Math.min(Math.max(view.seconds / factor, FEWEST_SECONDS), model.duration);
  show(about - ((about - view.start) * seconds) / view.seconds, seconds);
}

on("state", () => show(view.start));
on("time", () => {
  const outside = player.time < view.start || player.time > view.start + view.seconds;
  if (outside) show(player.time - view.seconds * (player.playing ? 0.1 : 0.4));
});
