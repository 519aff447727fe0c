// Saving a person's photos and voice to the cast, so that the next video names them.

import { buttons, openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { portrait } from "../shared/portraits.js";
import { post } from "../shared/server.js";
import { count } from "../shared/text.js";
import { complain, tell } from "../shared/toast.js";
import { model, video } from "./model.js";
import { allSaved } from "./saving.js";

export async function saveToCast(person) {
  if (!person.named) return tell(`Give ${person.name} a name first.`);
  const { name, views } = person;
  const ticks = views.map((_, n) =>
    h("input", { type: "checkbox", checked: true, ariaLabel: `Photo ${n + 1}` }),
  );
  const what = views.length
    ? "The ticked photos and a recording of their surest speech go"
    : "A recording of their surest speech goes";
  const agreed = await openDialog(`Save ${name} to the cast`, (close) => [
    views.length > 0 &&
      h(
        "div.portraits",
        {},
        views.map((view, n) => h("label", {}, portrait(video, view), ticks[n])),
      ),
    h("p", {}, `${what} to `, h("b", {}, model.cast), "."),
    h("p.faint", {}, "The videos that you add from now on will name them."),
    buttons(close, "Save", () => true),
  ]);
  if (!agreed) return;
  try {
    tell(`Saving ${name}…`);
    await allSaved();
    const without = ticks.flatMap((tick, n) => (tick.checked ? [] : [n + 1]));
    const { photos, recordings, folder } = await post("save_to_cast", {
      video,
      name,
      views,
      without,
    });
    tell(`Saved ${count(photos, "photo")} and ${count(recordings, "recording")} in ${folder}`);
  } catch (error) {
    complain(error);
  }
}
