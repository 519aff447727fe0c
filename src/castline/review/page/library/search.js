// Searching what is said across the library. A result opens its video at that moment.

import { $, fill, h } from "../shared/dom.js";
import { picture } from "../shared/portraits.js";
import { get, pageOf } from "../shared/server.js";
import { clock, count } from "../shared/text.js";
import { make } from "./exports.js";

const form = $("#search-form");
const FIELDS = ["words", "speaker", "on_screen"];
let asked = {};

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function highlighted(text, words, forms) {
  const terms = [...(fold(words).match(/[\p{L}\p{N}]+\*?/gu) ?? []), ...forms];
  const fits = (word) =>
    terms.some((term) => (term.endsWith("*") ? word.startsWith(term.slice(0, -1)) : word === term));
  return text
    .split(/([\p{L}\p{M}\p{N}]+)/u)
    .map((part) => (fits(fold(part)) ? h("mark", {}, part) : part));
}

function result({ video, title, start, end, speaker, text, seen, forms }, words) {
  return h(
    "li",
    {},
    h(
      "a.moment",
      { href: pageOf(video, start) },
      h(
        "span.poster",
        {},
        picture("frame", { video, time: (start + end) / 2 }),
        h("span.length", {}, clock(start)),
      ),
      h(
        "span.grow",
        {},
        h(
          "span.row",
          {},
          h("b", { dir: "auto" }, speaker ?? seen.join(", ")),
          h("span.time", {}, title),
        ),
        h(
          "span.said",
          { dir: "auto" },
          text ? highlighted(text, words, forms) : `${(end - start).toFixed(0)} s`,
        ),
      ),
    ),
  );
}

/** @param {URLSearchParams} query */
export async function showSearch(query) {
  const mine = Object.fromEntries(FIELDS.map((name) => [name, query.get(name) ?? ""]));
  asked = mine;
  for (const name of FIELDS) form.elements[name].value = mine[name];
  form.elements.words.focus();
  fill($("#results"));
  $("#reel").hidden = true;
  const isEmpty = !Object.values(mine).some(Boolean);
  $("#search-note").textContent = isEmpty
    ? 'Put a phrase "in quotes", and end a word with * for any ending.'
    : "Searching…";
  if (isEmpty) return;
  const {
    moments = [],
    more,
    problem,
  } = await get("search", mine).catch((error) => ({ problem: error.message }));
  if (asked !== mine) return;
  const videos = count(new Set(moments.map((moment) => moment.video)).size, "video");
  const found = moments.length
    ? `${more ? "The first " : ""}${count(moments.length, "moment")}, in ${videos}`
    : "Nothing was found.";
  $("#search-note").textContent = problem ?? found;
  $("#reel").hidden = !moments.length;
  fill(
    $("#results"),
    moments.map((moment) => result(moment, mine.words)),
  );
}

form.onsubmit = (event) => {
  event.preventDefault();
  const query = new URLSearchParams(FIELDS.map((name) => [name, form.elements[name].value.trim()]));
  history.pushState(null, "", `#search?${query}`);
  showSearch(query);
};
$("#reel").onclick = () => make({ kind: "reel", ...asked });
