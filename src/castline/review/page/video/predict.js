// What a correction will do, shown at once while the server saves it and decides again.
// Only what the user asked for is predicted. The server's answer then takes its place.

import { model, personNamed, runsOf, saidIn, seated } from "./model.js";

const NUMBERED = /^Speaker (\d+)$/;
const SLIVER_SECONDS = 0.1;

const letters = (text) => text.replace(/\s+/g, "");

function nextNumber() {
  const numbers = model.people.map((person) => Number(NUMBERED.exec(person.name)?.[1] ?? 0));
  return `Speaker ${Math.max(0, ...numbers) + 1}`;
}

function personFor(name) {
  if (name === null) return null;
  if (personNamed(name)) return personNamed(name);
  let seat = 0;
  while (model.people.some((person) => person.seat === seat)) seat += 1;
  const colour = model.colours[seat % model.colours.length];
  const person = seated({
    name,
    named: !NUMBERED.test(name),
    seat,
    colour,
    views: [],
    sample: null,
    found: [],
  });
  model.people.push(person);
  return person;
}

/** Gives a span to a person. It leaves `from`, or with no `from` everyone. */
function lay({ start, end }, from, person) {
  const loses = (turn) =>
    turn.start < end && turn.end > start && (!from || [from, person].includes(turn.person));
  const rest = (turn) =>
    [
      { ...turn, end: start },
      { ...turn, start: end },
    ].filter((part) => part.end - part.start >= SLIVER_SECONDS);
  const turns = model.turns.flatMap((turn) => (loses(turn) ? rest(turn) : [turn]));
  if (person) turns.push({ start, end, person, confidence: 1, byHand: true, cues: {} });
  model.turns = turns.sort((a, b) => a.start - b.start);
}

function give(speech, person) {
  for (const { start, end, person: name } of speech) {
    const span = { start, end, person: personNamed(name) };
    lay(span, span.person, person);
    for (const word of model.words) {
      if (saidIn(word, span)) Object.assign(word, { person, doubtful: false });
    }
  }
}

/** The first and last index of the quoted words, if they are still there. */
export function findQuote({ start, text }) {
  const wanted = letters(text);
  let first = model.words.findIndex((word) => word.start === start && wanted.startsWith(word.text));
  for (let [last, found] = [first, ""]; first >= 0 && last < model.words.length; last += 1) {
    found += letters(model.words[last].text);
    if (found === wanted) return [first, last];
    if (!wanted.startsWith(found)) first = -1;
  }
  return null;
}

function reword([first, last], text) {
  const old = model.words.slice(first, last + 1);
  const texts = text.split(/\s+/).filter(Boolean);
  const [start, each] = [old[0].start, (model.words[last].end - old[0].start) / texts.length];
  const words = texts.map((word, n) => ({
    ...old[Math.floor((n * old.length) / texts.length)],
    ...(texts.length !== old.length && { start: start + n * each, end: start + (n + 1) * each }),
    text: word,
    space: n ? " " : old[0].space,
    misheard: false,
  }));
  model.words.splice(first, old.length, ...words);
}

const PREDICTIONS = {
  give: ({ speech, to }) => give(speech, personFor(to)),
  split: ({ speech }) => give(speech, personFor(nextNumber())),
  givewords({ words, to }) {
    const [first, last] = findQuote(words) ?? [0, -1];
    const person = personFor(to);
    for (const run of runsOf(first, last)) lay(run, run.person ?? person, person);
    for (const word of model.words.slice(first, last + 1))
      Object.assign(word, { person, doubtful: false });
  },
  move({ turn, start, end }) {
    const person = personNamed(turn.person);
    if (!person) return;
    lay(turn, person, null);
    lay({ start, end }, turn.heard.length > 1 ? person : null, person);
  },
  rename({ old, name }) {
    const facts = { name: name ?? nextNumber(), named: name !== null && !NUMBERED.test(name) };
    Object.assign(personNamed(old) ?? {}, facts);
  },
  merge({ name, into }) {
    const [from, person] = [personNamed(name), personNamed(into)];
    if (!from || (into !== null && !person)) return;
    for (const span of [...model.turns, ...model.words])
      if (span.person === from) span.person = person;
    model.turns = model.turns.filter((turn) => turn.person);
    model.people = model.people.filter((other) => other !== from);
  },
  reword({ words, text }) {
    const found = findQuote(words);
    if (found) reword([found[0], found[1]], text);
  },
  replace({ expected }) {
    for (const [first, last, was, text] of expected.toReversed()) {
      if (model.words[first]?.text === was && model.words[last]) reword([first, last], text);
    }
  },
};

export function predict(action) {
  PREDICTIONS[action.kind]?.(action);
}
