// What is made of several videos at once.

import { choose } from "../shared/choose.js";
import { buttons, openDialog } from "../shared/dialog.js";
import { field, h, menu } from "../shared/dom.js";
import { startJobs } from "../shared/jobs.js";
import { complain, tell } from "../shared/toast.js";

const CATALOGUES = [
  { label: "A page with portraits", code: ".html" },
  { label: "A table", code: ".csv" },
];
const CUTS = [
  [".mp4", "A video"],
  [".fcpxml", "A timeline for Final Cut or Resolve"],
  [".xml", "A timeline for Premiere"],
];

export const make = (task) =>
  startJobs(task).then(
    () => tell("It is being made, and will download. Follow it under Jobs."),
    complain,
  );

export async function exportCatalogue() {
  const chosen = await choose("Catalogue of who is in these videos", CATALOGUES);
  if (chosen) await make({ kind: "catalog", ending: chosen.code });
}

export async function cutCameras(videos) {
  /** In the order of ticking, as the first gives the sound. */
  const ticked = new Set();
  const ending = menu(CUTS);
  const agreed = await openDialog("Cut between cameras", (close) => {
    const actions = buttons(close, "Cut", () => true);
    const row = ({ id, title }) => {
      const onchange = () => {
        if (!ticked.delete(id)) ticked.add(id);
        actions.lastChild.disabled = ticked.size < 2;
      };
      return h(
        "label.choice",
        {},
        h("input", { type: "checkbox", onchange }),
        h("span.grow", {}, title),
      );
    };
    actions.lastChild.disabled = true;
    return [
      h(
        "p.faint",
        {},
        "Tick the cameras of one conversation. They are aligned by their sound and cut to whoever speaks. The first that you tick gives the sound, unless one is a sound file.",
      ),
      h("div.choices", {}, videos.map(row)),
      field("Make", ending),
      actions,
    ];
  });
  if (agreed) await make({ kind: "multicam", videos: [...ticked], ending: ending.value });
}
