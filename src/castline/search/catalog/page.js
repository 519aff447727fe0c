// The catalogue page. Everything that a user wrote reaches the document as text, never as markup.

const $ = (selector) => document.querySelector(selector);
const { videos, people, stems: stemTable } = JSON.parse($("#data").textContent);
const stems = new Map(Object.entries(stemTable));
const SHOWN = { people: 24, videos: 20, lanes: 12, matches: 10, sentences: 200, times: 40 };
const chosen = new Set();

// Words are folded and cut as in search/terms.py, which made the table of stems.
const UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]/g;
const PHRASE = /["“”„«»「」]([^"“”„«»「」]*)["“”„«»「」]|(\S+)/g;
// The table lacks a word that nobody says, so its stem is guessed from these English endings.
const ENDINGS = [[/e?s$/, ""], [/s$/, ""], [/e$/, ""], [/y$/, "i"], [/(ed|ing)$/, ""], [/(ed|ing)$/, "e"],
  [/(.)\1(ed|ing)$/, "$1"]];

const fold = (text) => text.normalize("NFKD").replace(ACCENTS, "").normalize("NFC")
  .toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
const wordsOf = (text) => fold(text).match(WORD) ?? [];
const stemOf = (word) => stems.get(word) ?? word;

for (const person of people) Object.assign(person, { talk: 0, seen: 0, videos: [] });
for (const video of videos) {
  video.said = video.said.map(([start, end, n, text]) => ({ start, end, person: people[n], text }));
  for (const part of video.people) {
    part.person = people[part.person];
    part.seconds = part.seen.reduce((sum, [start, end]) => sum + end - start, 0);
    part.person.talk += part.talk;
    part.person.seen += part.seconds;
    part.person.videos.push(video);
  }
  video.people.sort((a, b) => b.talk - a.talk || b.seconds - a.seconds);
}
const ranked = people.toSorted((a, b) => b.named - a.named || b.talk + b.seen - a.talk - a.seen);

// Searching

let vocabulary;

/** The words of the archive that a typed word stands for: its forms, or else those that it begins. */
function forms(word, isPrefix) {
  if (!vocabulary) {
    vocabulary = new Set();
    for (const said of videos.flatMap((video) => video.said)) {
      const words = wordsOf(said.text);
      for (const one of words) vocabulary.add(one);
      said.key = ` ${words.join(" ")} `;
    }
  }
  const guesses = vocabulary.has(word) ? [] : ENDINGS.map((ending) => word.replace(...ending));
  const roots = [stemOf(word), ...guesses];
  const same = isPrefix ? [] : [...vocabulary].filter((one) => roots.includes(stemOf(one)));
  return same.length ? same : [...vocabulary].filter((one) => one.startsWith(word));
}

/** A term for each word or quoted phrase. It may be met by speech, a name or a file's name. */
function parse(query) {
  return [...query.matchAll(PHRASE)].flatMap(([, quoted, typed]) => {
    const words = wordsOf(quoted ?? typed);
    if (!words.length) return [];
    const related = forms(words[0], typed?.endsWith("*"));
    const phrases = quoted || words.length > 1 ? [words.join(" ")] : related;
    const start = ` ${words.join(" ")}${quoted ? " " : ""}`;
    const spaced = phrases.map((phrase) => ` ${phrase} `);
    const names = (text) => ` ${wordsOf(text).join(" ")} `.includes(start);
    return {
      phrases,
      says: (said) => spaced.some((phrase) => said.key.includes(phrase)),
      people: new Set(people.filter((person) => names(`${person.name} ${person.role}`))),
      videos: new Set(videos.filter((video) => names(video.title))),
    };
  });
}

function isOfKind(person) {
  const kinds = { all: true, named: person.named, speaks: person.talk > 0, silent: !person.talk };
  return kinds[$("#kind").value];
}

/** What a video has of the search: the people to show and the sentences that match, or null. */
function match(video, terms) {
  if (![...chosen].every((person) => person.videos.includes(video))) return null;
  const isWanted = (person) => (chosen.size ? chosen.has(person) : isOfKind(person));
  const everyone = !chosen.size && $("#kind").value === "all";
  const parts = video.people.filter((part) => isWanted(part.person));
  if (!parts.length && !everyone) return null;
  const open = terms.filter((term) => !term.videos.has(video));
  const sentences = video.said.filter((said) => everyone || (said.person && isWanted(said.person)));
  const matches = sentences.filter((said) => terms.some((term) => term.says(said))
    && open.every((term) => term.says(said) || term.people.has(said.person)));
  const named = parts.filter((part) => open.some((term) => term.people.has(part.person)));
  const byName = open.every((term) => named.some((part) => term.people.has(part.person)));
  if (!byName && !matches.length) return null;
  const speakers = new Set(matches.map((said) => said.person));
  const shown = parts.filter((part) => speakers.has(part.person) || (byName && named.includes(part)));
  return { video, matches, sentences, parts: open.length ? shown : parts };
}

// Drawing

function element(tag, attributes, ...children) {
  const isDrawing = tag === "svg" || tag === "path";
  const made = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

function clock(time) {
  const whole = Math.floor(time), two = (n) => String(n % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${whole >= 3600 ? `${Math.floor(whole / 3600)}:${two(minutes)}` : minutes}:${two(whole)}`;
}

const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const length = (seconds) => clock(Math.max(Math.round(seconds), 1));
const figures = (talk, seen) => `${talk ? `Talks ${length(talk)}` : "Silent"}, ${seen ? `seen ${length(seen)}` : "not seen"}`;

/** Fills a box with the first of many items, and a button for more. */
function paged(box, items, most, draw, shown = 0) {
  const drawn = items.slice(shown, shown + most).map(draw), left = items.length - shown - most;
  const more = element("button", { class: "more", type: "button", onclick() {
    const first = box.children.length - 1;
    more.remove();
    paged(box, items, 4 * most, draw, shown + most);
    if (box.children[first].tabIndex < 0) box.children[first].tabIndex = -1;
    box.children[first].focus({ preventScroll: true });
  } }, `Show more (${left.toLocaleString("en")})`);
  box.append(...drawn, ...(left > 0 ? [more] : []));
  return box;
}

function portrait(person) {
  if (person.portrait) return element("img", { class: "portrait", src: person.portrait, alt: "" });
  return element("span", { class: "portrait", "aria-hidden": true }, person.named ? [...person.name][0] : "?");
}

function card(person) {
  const where = person.named ? count(person.videos.length, "video") : person.videos[0].title;
  const onclick = () => {
    if (!chosen.delete(person)) chosen.add(person);
    show();
    $(`#person${people.indexOf(person)}`)?.focus();
  };
  return element("button", { id: `person${people.indexOf(person)}`, class: "person", type: "button", "aria-pressed": chosen.has(person), onclick },
    portrait(person),
    element("span", {}, element("b", { dir: "auto" }, person.name),
      ...[person.role, where, figures(person.talk, person.seen)].map((text) => text && element("small", {}, text))));
}

function link(video, time, text) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    play(video, time);
  };
  return element("a", { href: `${video.link}#t=${time}`, onclick }, text);
}

function lane(video, { person, talk, seen, seconds }) {
  const bars = (spans) => spans.map(([start, end]) => `M${start} 0H${end}v1H${start}z`).join("");
  const spoken = video.said.filter((said) => said.person === person).map((said) => [said.start, said.end]);
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    play(video, (video.duration * (event.clientX - box.left)) / box.width);
  };
  return element("div", { class: "lane" },
    element("span", { class: "who" }, portrait(person), element("bdi", {}, person.name)),
    element("svg", { viewBox: `0 0 ${video.duration || 1} 1`, preserveAspectRatio: "none", "aria-hidden": true, onclick },
      element("path", { class: "seen", d: bars(seen) }), element("path", { class: "speaks", d: bars(spoken) })),
    element("small", {}, figures(talk, seconds)));
}

function appearances(video, { person, seen }) {
  const box = element("p", { class: "times" }, element("bdi", {}, person.name), " is on screen at");
  const draw = ([start, end]) => link(video, start, `${clock(start)}–${clock(Math.ceil(end))}`);
  return seen.length > 0 && paged(box, seen, SHOWN.times, draw);
}

function marked(text, terms) {
  const words = [...text.matchAll(WORD)], folded = words.map(([word]) => fold(word)), parts = [];
  const phrases = terms.flatMap((term) => term.phrases).map((phrase) => phrase.split(" "));
  let done = 0;
  words.forEach((word, n) => {
    const found = phrases.find((phrase) => phrase.every((one, k) => one === folded[n + k]));
    if (!found || word.index < done) return;
    const last = words[n + found.length - 1], end = last.index + last[0].length;
    parts.push(text.slice(done, word.index), element("mark", {}, text.slice(word.index, end)));
    done = end;
  });
  return [...parts, text.slice(done)];
}

function article({ video, parts, matches, sentences }, terms) {
  const sentence = (said) => element("p", { class: "said" }, link(video, said.start, clock(said.start)),
    element("span", {}, said.person && element("b", {}, element("bdi", {}, said.person.name)),
      said.text ? element("bdi", {}, ...marked(said.text, terms)) : element("small", {}, `speaks for ${length(said.end - said.start)}`)));
  const sought = parts.filter(({ person }) => chosen.has(person) || terms.some((term) => term.people.has(person)));
  const words = element("details", { ontoggle() {
    if (words.children.length === 1) words.append(paged(element("div", { class: "words" }), sentences, SHOWN.sentences, sentence));
  } }, element("summary", {}, `${chosen.size ? "What they say" : "All that is said"} (${sentences.length.toLocaleString("en")})`));
  return element("article", {},
    element("h3", {}, link(video, 0, video.title), element("small", {}, length(video.duration))),
    paged(element("div", {}), parts, SHOWN.lanes, (part) => lane(video, part)),
    ...sought.slice(0, matches.length ? 0 : SHOWN.lanes).map((part) => appearances(video, part)),
    matches.length > 0 && paged(element("div", { class: "words" }), matches, SHOWN.matches, sentence),
    sentences.length > 0 && words);
}

function show() {
  const terms = parse($("#query").value);
  const found = videos.map((video) => match(video, terms)).filter(Boolean);
  // With people chosen, those who share a video with them can be chosen as well.
  const parts = found.flatMap((one) => (chosen.size && !terms.length ? one.video.people : one.parts));
  const present = new Set(parts.map((part) => part.person));
  const cards = [...chosen, ...ranked.filter((one) => present.has(one) && isOfKind(one) && !chosen.has(one))];
  const sentences = found.reduce((sum, one) => sum + one.matches.length, 0);
  const counts = [count(found.length, "video"), sentences && count(sentences, "sentence")];
  const names = chosen.size ? ` with ${[...chosen].map((person) => person.name).join(" and ")}` : "";
  $("#status").textContent = found.length ? counts.filter(Boolean).join(", ") + names : "Nothing was found.";
  $("#people").hidden = !cards.length;
  $("#videos").hidden = !found.length;
  for (const box of [$("#people > div"), $("#videos > div")]) box.replaceChildren();
  paged($("#people > div"), cards, chosen.size || terms.length ? SHOWN.people / 3 : SHOWN.people, card);
  paged($("#videos > div"), found, SHOWN.videos, (one) => article(one, terms));
}

// Playing

const player = $("#player video");

function play(video, time) {
  $("#player").hidden = player.hidden = false;
  $("#player p").hidden = true;
  $("#player bdi").textContent = video.title;
  player.src = `${video.link}#t=${time}`;
  player.play().catch(() => {}); // A failure is told by the error event.
}

function stop() {
  player.pause();
  $("#player").hidden = true;
}

player.onerror = () => {
  player.hidden = true;
  $("#player p").hidden = false;
};
$("#player button").onclick = stop;
addEventListener("keydown", (event) => event.key === "Escape" && stop());

let typing;
$("#query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(show, 120);
};
$("#kind").onchange = show;
$("#clear").onclick = () => {
  chosen.clear();
  $("#query").value = "";
  $("#kind").value = "all";
  show();
};
const total = videos.reduce((sum, video) => sum + video.duration, 0);
const named = people.filter((person) => person.named).length;
$("#totals").textContent = [count(videos.length, "video"), length(total),
  `${count(named, "named person", "named people")} and ${count(people.length - named, "other")}`].join(" · ");
show();
