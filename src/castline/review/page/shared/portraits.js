// Pictures from videos, fetched when they come into view and two at a time, as each takes decoding.

import { h } from "./dom.js";
import { on } from "./events.js";
import { ask, connection } from "./server.js";

const AT_ONCE = 2;
const fetched = new Map();
const requests = new WeakMap();
const waiting = [];
const missed = [];
let running = 0;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) waiting.push(target);
    if (isIntersecting || !target.isConnected) watcher.unobserve(target);
  }
  while (running < AT_ONCE && waiting.length) work();
});

async function work() {
  running += 1;
  for (let image = waiting.shift(); image; image = waiting.shift()) {
    const { key, path, query } = requests.get(image);
    try {
      if (image.isConnected && !fetched.has(key)) {
        fetched.set(key, URL.createObjectURL(await (await ask(path, query)).blob()));
      }
      if (image.isConnected) image.src = fetched.get(key);
    } catch {
      // A video that is missing is reported where it would play.
      if (connection.lost) missed.push(image);
    }
  }
  running -= 1;
}

export function picture(path, query) {
  const [image, key] = [h("img", { alt: "", draggable: false }), JSON.stringify([path, query])];
  if (fetched.has(key)) {
    image.src = fetched.get(key);
  } else {
    requests.set(image, { key, path, query });
    watcher.observe(image);
  }
  return image;
}

/** A view is a time and a box. */
export const portrait = (video, [time, x1, y1, x2, y2]) =>
  picture("portrait", { video, time, x1, y1, x2, y2 });

on("reconnected", () => {
  for (const image of missed.splice(0)) watcher.observe(image);
});
