// The people across all videos: naming someone once, adding a photo, and forgetting them.

import { buttons, openDialog } from "../shared/dialog.js";
import { $, field, h, keyedList, pickFiles } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { picture } from "../shared/portraits.js";
import { get, pageOf, post, upload } from "../shared/server.js";
import { count, length, tidy } from "../shared/text.js";
import { complain, tell } from "../shared/toast.js";
import { avatar, initials, pager, summaryOf, whenInView } from "./summaries.js";

const [SCREENFUL, MOST_VIDEOS] = [30, 3];

let people = [];
let version = 0;

const labelOf = (person) => person.name ?? person.appearances[0].name;
const seen = ({ video, name }) => ({ video, name });

/** The person's face in one video, fetched when it comes into view. */
function face({ video, name }, fallback = null) {
  const holder = h("span.avatar", {}, h("span", { ariaHidden: "true" }, initials(name)));
  whenInView(holder, async () => {
    const summary = await summaryOf(video, version).catch(() => null);
    const person = summary?.people.find((one) => one.name === name);
    if (person?.views.length || (person && !fallback)) holder.replaceWith(avatar(video, person));
    else if (fallback) holder.append(fallback);
  });
  return holder;
}

/** A row with a tick for each video, so that a wrong match can be left out. */
function tickedAppearances(person) {
  const ticks = person.appearances.map(() => h("input", { type: "checkbox", checked: true }));
  const row = (one, n) =>
    h(
      "div.choice",
      {},
      h(
        "label.row.grow",
        {},
        ticks[n],
        face(one),
        h("span.grow", {}, one.title),
        h("span.time", {}, one.name),
      ),
      h("a.button.small", { href: pageOf(one.video, one.moment), target: "_blank" }, "Hear"),
    );
  return {
    list: h("div.choices", {}, person.appearances.map(row)),
    ticked: () => person.appearances.filter((_, n) => ticks[n].checked).map(seen),
  };
}

async function name(person) {
  const input = h("input", {
    type: "text",
    value: person.name ?? "",
    autofocus: true,
    dir: "auto",
  });
  const { list, ticked } = tickedAppearances(person);
  const problem = h("p.problem", { role: "alert" });
  const done = await openDialog(
    `Name ${labelOf(person)}`,
    (close) => {
      async function save() {
        const typed = tidy(input.value);
        if (!typed) return input.focus();
        const was = ticked().length === person.appearances.length ? person.name : null;
        const problems = await post("name_person", { seen: ticked(), name: typed, was }).catch(
          (error) => [error.message],
        );
        problem.textContent = problems.join(" ");
        if (!problems.length) close(typed);
      }
      const actions = buttons(close, "Save", () => null);
      actions.lastChild.onclick = save;
      return [
        field("Name", input),
        person.appearances.length > 0 && [
          h(
            "p.faint",
            {},
            "The name goes to the ticked videos. Untick any that show someone else.",
          ),
          list,
        ],
        problem,
        actions,
      ];
    },
    "medium",
  );
  if (done) tell(`${done} is named in ${count(ticked().length, "video")}.`);
  await showPeople(done ?? labelOf(person));
}

async function addPhotos(person, files) {
  try {
    tell(`Looking at ${count(files.length, "photo")}…`);
    for (const file of files) await upload("add_photo", { person: person.name }, file);
    tell(`Added to the cast. New videos will name ${person.name}.`);
  } catch (error) {
    complain(error);
  }
  await showPeople(person.name);
}

async function addPerson() {
  const input = h("input", { type: "text", autofocus: true, dir: "auto" });
  const typed = await openDialog("Add a person", (close) => [
    field("Name", input),
    h("p.faint", {}, "One photo of their face is enough for new videos to name them."),
    buttons(close, "Choose photos", () => tidy(input.value)),
  ]);
  if (typed) pickFiles("image/*", true, (files) => addPhotos({ name: typed }, files));
}

async function forget(person) {
  const others = { appearances: person.appearances.filter((one) => !one.named) };
  const { list, ticked } = tickedAppearances(others);
  const agreed = await openDialog(
    `Forget ${labelOf(person)}?`,
    (close) => [
      h(
        "p",
        {},
        "This deletes their name, their photos and recordings in the cast, and what castline has learnt of their face and voice. Their words stay, under a number. It cannot be undone.",
      ),
      others.appearances.length > 0 && [
        h("p.faint", {}, "These numbered people are forgotten too, if ticked."),
        list,
      ],
      buttons(close, "Forget", () => true, "danger"),
    ],
    "medium",
  );
  if (!agreed) return;
  tell(`Forgetting ${labelOf(person)}…`);
  await post("forget_person", { name: person.name, seen: ticked() }).then(
    () => tell(`${labelOf(person)} is forgotten.`),
    complain,
  );
  await showPeople("");
}

function card(person) {
  const { appearances, photos, recordings } = person;
  const photo = photos > 0 ? picture("photo", { name: person.name }) : null;
  const portrait = appearances.length
    ? face(appearances[0], photo)
    : h("span.avatar", {}, h("span", { ariaHidden: "true" }, initials(person.name)), photo);
  const talk = appearances.reduce((sum, one) => sum + one.seconds, 0);
  const facts = appearances.length
    ? `${count(new Set(appearances.map((one) => one.video)).size, "video")} · ${length(talk)} of talk`
    : "In no video yet";
  const samples = [
    photos && count(photos, "photo"),
    recordings && count(recordings, "recording"),
  ].filter(Boolean);
  const unnamed = person.name && appearances.filter((one) => !one.named).length;
  const more = appearances.length - MOST_VIDEOS;
  return h(
    "li.person",
    { ariaLabel: labelOf(person) },
    h(
      "div.row",
      {},
      portrait,
      h(
        "div.grow",
        {},
        h("h2", { dir: "auto" }, labelOf(person)),
        h("p.time", {}, facts),
        samples.length > 0 && h("p.time", {}, `In the cast: ${samples.join(", ")}`),
      ),
    ),
    h(
      "div.appearances",
      {},
      appearances
        .slice(0, MOST_VIDEOS)
        .map((one) =>
          h(
            "a.row",
            { href: pageOf(one.video, one.moment) },
            icon("play"),
            h("span.grow", {}, one.title),
            h("span.time", {}, length(one.seconds)),
          ),
        ),
      more > 0 && h("p.time", {}, `and ${more} more`),
      unnamed > 0 && h("span.badge.unsure", {}, `Still a number in ${count(unnamed, "video")}`),
    ),
    h(
      "div.row",
      {},
      h(
        person.name ? "button.small" : "button.small.primary",
        { onclick: () => name(person) },
        icon("pencil"),
        person.name && !unnamed ? "Rename" : "Name",
      ),
      person.name &&
        h(
          "button.small",
          { onclick: () => pickFiles("image/*", true, (files) => addPhotos(person, files)) },
          icon("photo"),
          "Add photo",
        ),
      h("span.grow"),
      h("button.small.quiet", { onclick: () => forget(person) }, icon("erase"), "Forget"),
    ),
  );
}

const showCards = keyedList(
  $("#people-list"),
  (person) => JSON.stringify(person),
  (person) => ({ element: card(person), update() {} }),
);

const draw = pager($("#more-people"), SCREENFUL, (most) => {
  const typed = $("#people-filter").value.trim().toLowerCase();
  const fitting = people.filter((person) => labelOf(person).toLowerCase().includes(typed));
  showCards(fitting.slice(0, most));
  $("#people-count").textContent = people.length || "";
  $("#people-note").textContent = fitting.length
    ? ""
    : people.length
      ? "Nobody has that name."
      : "People appear here once a video is analysed.";
  return fitting.length;
});

/** After an action, `focused` names the card that gets the keyboard back. */
export async function showPeople(focused) {
  if (!people.length)
    $("#people-note").textContent = "Matching faces and voices across the videos…";
  try {
    [people, version] = [await get("people"), Date.now()];
  } catch (error) {
    return complain(error);
  }
  const talk = (person) => person.appearances.reduce((sum, one) => sum + one.seconds, 0);
  people.sort((a, b) => b.appearances.length - a.appearances.length || talk(b) - talk(a));
  draw();
  if (typeof focused !== "string") return;
  const own = [...$("#people-list").children].find((one) => one.ariaLabel === focused);
  (own?.querySelector("button") ?? $("#people-filter")).focus();
}

$("#people-filter").oninput = () => draw(true);
$("#add-person").onclick = addPerson;
