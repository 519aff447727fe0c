// The one path by which corrections are saved. They go in order, one at a time. Each is kept, across
// a reload too, until the server has it on disk or has refused it.

import { sleep } from "../shared/dom.js";
import { emit } from "../shared/events.js";
import { get, post, Refusal } from "../shared/server.js";
import { model, show, video } from "./model.js";

const [POLL_MS, FIRST_RETRY_MS, LAST_RETRY_MS] = [1500, 200, 2000];
const STORE = `unsaved ${video}`;
const tab = crypto.randomUUID();
const kept = JSON.parse(sessionStorage.getItem(STORE) ?? "{}");

export const unsaved = {
  /** @type {any[]} Corrections on their way. One that is `saved` waits for the decision after it. */
  pending: kept.pending ?? [],
  /** @type {{id: string, action: any, problem: string}[]} */
  refused: kept.refused ?? [],
  /** @type {Record<string, any>} What is being typed, by field. */
  drafts: kept.drafts ?? {},
  /** Why the first pending correction is still not saved. */
  trouble: "",
};

let confirmed;
/** @type {Promise<void> | null} */
let draining = null;

function remember() {
  const { pending, refused, drafts } = unsaved;
  const waiting = pending.filter((correction) => !correction.saved);
  emit("saving");
  sessionStorage.setItem(STORE, JSON.stringify({ pending: waiting, refused, drafts }));
}

function take(state = confirmed) {
  confirmed = state;
  show(
    confirmed,
    unsaved.pending.map(({ action }) => action),
  );
}

/** With no draft, the field is back at what is saved. */
export function setDraft(key, draft) {
  if (draft === undefined) delete unsaved.drafts[key];
  else unsaved.drafts[key] = draft;
  remember();
}

export function refuse(action, problem) {
  unsaved.refused.push({ id: crypto.randomUUID(), action, problem });
  remember();
}

export function discard(refusal) {
  unsaved.refused = unsaved.refused.filter((other) => other !== refusal);
  remember();
}

/** `saw` is the revision at which the user looked, if that was before a dialog or an edit. */
export function correct(action, saw = model.revision) {
  unsaved.pending.push({ id: crypto.randomUUID(), saw, source: model.source, action });
  emit("correcting", action);
  take();
  draining ??= drain();
  remember();
}

async function drain() {
  while (unsaved.pending.length) {
    const [correction] = unsaved.pending;
    try {
      await save(correction);
    } catch (error) {
      if (error instanceof Refusal) await drop(correction, error.message);
      else await retryAfter(correction, error);
    }
    remember();
  }
  draining = null;
}

async function save(correction) {
  const { id, action } = correction;
  if (!correction.saved) await post("correct", { ...correction, video, tab });
  correction.saved = true;
  unsaved.trouble = "";
  remember();
  const { state, outcome } = await get("outcome", { video, id });
  unsaved.pending.shift();
  take(state);
  if (outcome) emit("outcome", { id, action, outcome });
}

async function drop(correction, problem) {
  const state = await get("state", { video }).catch(() => confirmed);
  unsaved.pending.shift();
  unsaved.trouble = "";
  take(state);
  refuse(correction.action, problem);
}

async function retryAfter(correction, error) {
  correction.delay = Math.min(2 * (correction.delay ?? FIRST_RETRY_MS / 2), LAST_RETRY_MS);
  unsaved.trouble = error.message;
  remember();
  await sleep(correction.delay);
}

/** Waits until the server has every correction, so that an export or a sample includes them. */
export async function allSaved() {
  const refusals = new Set(unsaved.refused);
  const trouble = async () => {
    while (draining && !unsaved.trouble) await sleep(FIRST_RETRY_MS);
  };
  await Promise.race([draining, trouble()]);
  const problem = unsaved.trouble || unsaved.refused.find((one) => !refusals.has(one))?.problem;
  if (problem) throw new Error(`A change is not saved. ${problem}`);
}

/** Loads the analysis, then keeps up with other tabs and commands. */
export async function connect() {
  take(await get("state", { video }));
  if (unsaved.pending.length) draining = drain();
  remember();
  setTimeout(poll, POLL_MS);
}

async function poll() {
  const seen = confirmed;
  const undisturbed = () => !draining && confirmed === seen;
  try {
    if (undisturbed() && (await get("revision", { video })) !== seen.revision) {
      const state = await get("state", { video });
      if (undisturbed()) take(state);
    }
  } catch {
    // The header shows a lost server, and the next correction will show any other trouble.
  }
  setTimeout(poll, POLL_MS);
}
