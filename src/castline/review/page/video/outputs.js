// Each thing that can be exported: its options, its preview, and what the server is asked for.

import { field, h, menu, tick } from "../shared/dom.js";
import { send } from "../shared/server.js";
import { clock, count, secondsOf } from "../shared/text.js";
import { model, video } from "./model.js";
import { player } from "./player.js";
import { extent, selection } from "./selection.js";

/**
 * @typedef {object} Output A file has a `request`, and a video a `task`.
 * @property {string} label
 * @property {string} group
 * @property {string} code
 * @property {string} description
 * @property {Element[]} fields
 * @property {(signal: AbortSignal) => Promise<any>} preview
 * @property {() => object} [request]
 * @property {() => object} [task]
 */

const SHAPES = {
  "9:16": "Upright, 9:16",
  "1:1": "Square, 1:1",
  "4:5": "Portrait, 4:5",
  "16:9": "Wide, 16:9",
};
const PRESETS = { netflix: "Netflix", bbc: "BBC", dcmp: "DCMP" };
const PLACEMENTS = [
  ["", "As the preset says"],
  ["speaker", "Beside the speaker"],
  ["bottom", "At the bottom"],
];
const PREVIEW_HEIGHT = 480;

const titled = (word) => word[0].toUpperCase() + word.slice(1);

const shapeMenu = (shapes, value) =>
  menu([["", "As filmed"], ...shapes.map((shape) => [shape, SHAPES[shape] ?? shape])], { value });

function checkOf({ captions, breaks, examples }) {
  if (!breaks)
    return h("p.verdict", {}, `${count(captions, "caption")}, all within the preset's rules.`);
  return h(
    "details.verdict",
    {},
    h(
      "summary",
      {},
      `${count(captions, "caption")}, with ${count(breaks, "break")} of the preset's rules`,
    ),
    examples.map(({ start, message }) =>
      h("p", {}, h("span.time", {}, `${clock(start)} `), message),
    ),
  );
}

function captionRow({ start, end, lines, colours }) {
  const shown = lines.map((line, n) =>
    h("p", { dir: "auto", "--person": colours[n] ?? "#fff" }, line),
  );
  return h(
    "div.caption",
    {},
    h("span.time", {}, `${clock(start, 1)} – ${clock(end, 1)}`),
    h("div", {}, shown),
  );
}

/** @returns {Output} */
export function fileOutput(format, { presets, shapes }) {
  const preset = menu([
    ["", "castline"],
    ...presets.map((name) => [name, PRESETS[name] ?? titled(name)]),
  ]);
  const [placement, shape] = [menu(PLACEMENTS), shapeMenu(shapes, "")];
  const request = () => ({
    choice: {
      ending: format.ending,
      preset: preset.value || null,
      placement: placement.value || null,
      follow: shape.value || null,
    },
  });
  return {
    label: format.title,
    group: format.group,
    code: format.ending,
    description: "",
    fields: [
      format.captions && [field("Preset", preset), field("Placement", placement)],
      format.timeline && field("Shape", shape),
    ].flat(),
    request,
    async preview(signal) {
      const { text, captions, check } = await (
        await send("preview", { video, ...request() }, signal)
      ).json();
      if (!captions) return h("pre", { dir: "auto" }, text);
      return [check && checkOf(check), captions.map(captionRow)];
    },
  };
}

/** The fields that say how a video looks, and the server's frame of it at a moment. */
function lookOf({ shapes, styles }, follow, style) {
  const shape = shapeMenu(shapes, follow);
  const captions = menu(
    Object.keys(styles).map((name) => [name, titled(name)]),
    { value: style },
  );
  const names = h("input", { type: "checkbox", checked: true });
  const look = () => ({
    follow: shape.value || null,
    style: captions.value,
    names: names.checked ? null : false,
  });
  async function still(time, signal) {
    const response = await send(
      "still",
      { video, time, look: { ...look(), height: PREVIEW_HEIGHT } },
      signal,
    );
    const image = h("img", {
      src: URL.createObjectURL(await response.blob()),
      alt: `The frame at ${clock(time)}`,
    });
    image.onload = () => URL.revokeObjectURL(image.src);
    return h("figure", {}, image, h("figcaption.time", {}, styles[captions.value]));
  }
  return {
    look,
    still,
    fields: [field("Shape", shape), field("Caption style", captions)],
    last: tick("Show names", names),
  };
}

/** A moment in a span at which someone speaks, the playhead's if it can be. */
function speakingMoment(start, end) {
  const spans = model.words.length ? model.words : model.turns;
  const from = start <= player.time && player.time < end ? player.time : start;
  const span = spans.find((one) => one.end > from && one.start < end);
  return span ? (Math.max(span.start, start) + Math.min(span.end, end)) / 2 : from;
}

/** @returns {Output} */
function render(offered, label, description, follow, style, ofSelection) {
  const { look, still, fields, last } = lookOf(offered, follow, style);
  const span = ofSelection && !selection.follows ? extent() : { start: 0, end: model.duration };
  const edges = [span.start, span.end + 0.099].map((time) =>
    h("input", { type: "text", value: clock(time, 1) }),
  );
  function range() {
    const [start, end] = edges.map((input) => secondsOf(input.value));
    if (!(start < end && start < model.duration))
      throw new Error("Give a start and a later end inside the video, such as 1:23.5.");
    return { start, end: Math.min(end, model.duration) };
  }
  return {
    label,
    description,
    group: "Video",
    code: ".mp4",
    fields: [...fields, field("From", edges[0]), field("To", edges[1]), last],
    task: () => ({ kind: "render", look: look(), ...range() }),
    preview: (signal) => still(speakingMoment(range().start, range().end), signal),
  };
}

/** @returns {Output} */
function clips(offered) {
  const { look, still, fields, last } = lookOf(offered, "", "clean");
  const speakers = model.people.filter(({ turns }) => turns.length);
  const person = menu([["", "Everyone"], ...speakers.map(({ name }) => [name, name])]);
  function preview(signal) {
    const [start, end] = speakers.find(({ name }) => name === person.value)?.sample ?? [
      0,
      model.duration,
    ];
    return still(speakingMoment(start, end), signal);
  }
  return {
    label: "Clips of each speaker",
    description: "A file for each stretch of talk, in one archive.",
    group: "Video",
    code: ".zip",
    fields: [field("Person", person), ...fields, last],
    task: () => ({ kind: "clips", look: look(), person: person.value || null }),
    preview,
  };
}

export function videoOutputs(offered) {
  if (!model.size[0] || model.media.problem) return [];
  return [
    render(
      offered,
      "Upright clip",
      "A cut that follows the speaker, for phones. It begins as your selection.",
      "9:16",
      "bold",
      true,
    ),
    render(
      offered,
      "Captioned video",
      "The whole picture, with names and captions drawn in.",
      "",
      "labelled",
      false,
    ),
    clips(offered),
  ];
}
