// Drawing on a canvas at the screen's density, in the page's colours.

import { h } from "../shared/dom.js";
import { on } from "../shared/events.js";

const probe = document.body.appendChild(h("span", { hidden: true }));
const resolved = new Map();

/** The colour that a CSS property such as "--line" has now; "--fill" takes a person's colour. */
export function colour(property, person = "") {
  if (!resolved.has(property + person)) {
    probe.style.setProperty("--person", person);
    probe.style.color = `var(${property})`;
    resolved.set(property + person, getComputedStyle(probe).color);
  }
  return resolved.get(property + person);
}

/** A function that asks for `paint(context, width, height)` to run once, before the next frame. */
export function painter(canvas, paint) {
  let asked = false;
  function run() {
    asked = false;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context, width, height);
  }
  const ask = () => {
    if (!asked) requestAnimationFrame(run);
    asked = true;
  };
  new ResizeObserver(ask).observe(canvas);
  on("theme", ask);
  return ask;
}

on("theme", () => resolved.clear());
