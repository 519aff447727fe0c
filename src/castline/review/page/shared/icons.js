// Icons on a 16 x 16 grid.

import { h } from "./dom.js";

const OUTLINES = {
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
  again: "M13 8a5 5 0 1 1-1.6-3.7L13 5.8M13 2.5v3.3H9.7",
  theme: "M8 2a6 6 0 1 0 6 6.5A4.5 4.5 0 0 1 8 2z",
  keys: "M1.5 4h13v8.5h-13zM4.5 7h0M8 7h0M11.5 7h0M5.5 10h5",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  minus: "M3.5 8h9",
  plus: "M3.5 8h9M8 3.5v9",
  check: "M3 8.5 6.5 12 13 4.5",
  merge: "M2 3.5h2L8 8h6M2 12.5h2L8 8M11.5 5.5 14 8l-2.5 2.5",
  split: "M2 8h4l4-4h4M6 8l4 4h4M12 2l2 2-2 2M12 10l2 2-2 2",
  cast: "M1.5 3.5h4.5l1.5 1.5h7v8h-13zM8 7.2v3.6M6.2 9h3.6",
  pencil: "M2.5 13.5l.7-3L11 2.7 13.3 5l-7.8 7.8z",
  cut: "M8 2v12M5 5.5H2v5h3M11 5.5h3v5h-3",
  nobody: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM4.2 11.8l7.6-7.6",
  arrow: "M3 8h10M9.5 4.5 13 8l-3.5 3.5",
  back: "M10 3 5 8l5 5",
  up: "M3.5 10 8 5.5l4.5 4.5",
  down: "M3.5 6 8 10.5 12.5 6",
  close: "M4 4l8 8M12 4l-8 8",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4 14 14",
  jobs: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.6",
  upload: "M8 10.5v-8M4.5 6 8 2.5 11.5 6M3 13.5h10",
  photo: "M2 3h12v10H2zM2 11l3.5-3.5L9 11l2-2 3 3M10.8 5.8h0",
  erase: "M3 4.5h10M6 4.5v-2h4v2M4.3 4.5l.7 9h6l.7-9",
  sound: "M2 7v2M5 4.5v7M8 2.5v11M11 5v6M14 7v2",
  film: "M2 3h12v10H2zM6.5 5.8v4.4L10.2 8z",
  warning: "M8 2.5 14 13H2zM8 6.5v3M8 11.3h0",
};
const SOLIDS = {
  play: "M5.5 3.5v9l7-4.5z",
  pause: "M4.5 3.5H6v9H4.5zM10 3.5h1.5v9H10z",
  previous: "M12 4v8L6.5 8zM4 4v8",
  next: "M4 4v8l5.5-4zM12 4v8",
};

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.ariaHidden = "true";
  svg.classList.toggle("solid", name in SOLIDS);
  path.setAttribute("d", OUTLINES[name] ?? SOLIDS[name]);
  svg.append(path);
  return svg;
}

/** A button that shows an icon, and says what it does to the pointer and to screen readers. */
export function tool(name, label, onclick, props = {}) {
  return h("button.quiet.small", { title: label, ariaLabel: label, onclick, ...props }, icon(name));
}
