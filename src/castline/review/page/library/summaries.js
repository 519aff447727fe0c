// What the library shows of each analysed video. It is fetched only for what comes into view.

import { h } from "../shared/dom.js";
import { portrait } from "../shared/portraits.js";
import { get } from "../shared/server.js";

const summaries = new Map();
const waiting = new WeakMap();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      waiting.get(target)();
    }
  },
  { rootMargin: "200px" },
);

export function whenInView(element, act) {
  waiting.set(element, act);
  watcher.unobserve(element);
  watcher.observe(element);
}

/** `version` is anything that changes when the analysis does. */
export function summaryOf(video, version) {
  const key = `${video} ${version}`;
  if (!summaries.has(key)) {
    summaries.set(key, get("summary", { video }));
    summaries.get(key).catch(() => summaries.delete(key));
  }
  return summaries.get(key);
}

export function initials(name) {
  const words = name.split(" ");
  return /^Speaker \d+$/.test(name)
    ? words[1]
    : words
        .slice(0, 2)
        .map((word) => [...word][0])
        .join("");
}

export const avatar = (video, { name, colour, views }) =>
  h(
    "span.avatar",
    { "--person": colour, title: name },
    h("span", { ariaHidden: "true" }, initials(name)),
    views.length > 0 && portrait(video, views[0]),
  );

/** Shows a long list a screenful at a time. `draw` is given how many items to show. */
export function pager(sentinel, step, draw) {
  let shown = step;
  function more() {
    shown += step;
    redraw();
  }
  function redraw(fromTop = false) {
    if (fromTop) shown = step;
    sentinel.hidden = draw(shown) <= shown;
    whenInView(sentinel, more);
  }
  return redraw;
}
