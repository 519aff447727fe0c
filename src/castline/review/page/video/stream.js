// Feeding the player a video that castline encodes on demand, from wherever the user is.

import { sleep } from "../shared/dom.js";
import { ask, Refusal } from "../shared/server.js";
import { complain } from "../shared/toast.js";
import { video as id } from "./model.js";

const AHEAD_SECONDS = 12;
const KEPT_SECONDS = 120;
const RETRY_MS = 1000;
// A stream that has nearly reached the playhead is quicker to wait for than to start again.
const WORTH_WAITING_SECONDS = 2;

export async function feed(video, { type, streamSeconds }, duration) {
  const source = new MediaSource();
  const url = URL.createObjectURL(source);
  video.src = url;
  await new Promise((resolve) => source.addEventListener("sourceopen", resolve, { once: true }));
  source.duration = duration;
  const buffer = source.addSourceBuffer(type);
  const settled = () =>
    buffer.updating &&
    new Promise((resolve) => buffer.addEventListener("updateend", resolve, { once: true }));
  /** @type {{start: number, stop: AbortController} | null} */
  let current = null;
  // The file may hold a little less than its stated length, which shows once its last part is in.
  let lastEnd = Infinity;

  /** Where what can be played from a time runs out. */
  function reach(time) {
    const ranges = buffer.buffered;
    for (let n = 0; n < ranges.length; n += 1) {
      if (ranges.start(n) <= time + 0.1 && time < ranges.end(n)) return ranges.end(n);
    }
    return time;
  }

  async function load(start, signal) {
    const { body } = await ask("stream", { video: id, start }, { signal });
    const reader = /** @type {ReadableStream} */ (body).getReader();
    await settled();
    buffer.timestampOffset = start;
    for (const [from, to] of [
      [0, start - KEPT_SECONDS],
      [start + KEPT_SECONDS, Infinity],
    ]) {
      if (from < to && from < source.duration) buffer.remove(from, to);
      await settled();
    }
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      buffer.appendBuffer(part.value);
      await settled();
    }
    if (start + streamSeconds >= duration) lastEnd = reach(start);
  }

  function keepUp() {
    if (video.src !== url) return;
    const time = video.currentTime;
    const end = reach(time);
    if (current) {
      const coming = current.start <= end && time < reach(current.start) + WORTH_WAITING_SECONDS;
      if (!coming) current.stop.abort();
      return;
    }
    // Any append opens the stream again, and a player waits for ever at the end of an open one.
    if (end >= lastEnd - 0.1 && source.readyState === "open") source.endOfStream();
    if (end >= lastEnd - 0.1 || end - time > AHEAD_SECONDS) return;
    // On a whole second, so that frames from two streams line up.
    const start = Math.floor(Math.min(end + (end > time ? 0.1 : 0), Math.max(duration - 1, 0)));
    current = { start, stop: new AbortController() };
    load(start, current.stop.signal).then(
      () => {
        current = null;
        keepUp();
      },
      async (error) => {
        await settled();
        if (source.readyState === "open") buffer.abort();
        if (error instanceof Refusal) complain(error);
        else if (error.name !== "AbortError") await sleep(RETRY_MS);
        current = null;
        if (!(error instanceof Refusal)) keepUp();
      },
    );
  }

  for (const event of ["seeking", "timeupdate", "waiting"]) video.addEventListener(event, keepUp);
  keepUp();
}
