// The one path by which corrections are saved. They are sent in order, one at a time, and their
// outcomes are taken in the same order. Each is kept until then, across a reload too.

import { sleep } from "../shared/dom.js";
import { emit } from "../shared/events.js";
import { get, Lost, post, Refusal } from "../shared/server.js";
import { model, show, showAlso, video } from "./model.js";

const [POLL_MS, WAIT_MS, FIRST_RETRY_MS, LAST_RETRY_MS] = [1500, 30, 200, 2000];
const STORE = `unsaved ${video}`;
const tab = crypto.randomUUID();
const kept = JSON.parse(sessionStorage.getItem(STORE) ?? "{}");

export const unsaved = {
  /**
   * @type {any[]} Corrections on their way. One that is `saved` is on the server's disk. Until it is
   * `logged` too it waits there behind others, and may still be refused.
   */
  pending: kept.pending ?? [],
  /** @type {{id: string, action: any, problem: string}[]} */
  refused: kept.refused ?? [],
  /** @type {Record<string, any>} What is being typed, by field. */
  drafts: kept.drafts ?? {},
  /** Why the first pending correction is still not saved. */
  trouble: "",
};

let confirmed;
let [sending, following] = [false, false];

function remember() {
  const { pending, refused, drafts } = unsaved;
  emit("saving");
  sessionStorage.setItem(STORE, JSON.stringify({ pending, refused, drafts }));
}

function take(state) {
  confirmed = state;
  const unmade = unsaved.pending.filter(({ id }) => !state.made.includes(id));
  show(
    state,
    unmade.map(({ action }) => action),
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
  const after = unsaved.pending.at(-1)?.id;
  unsaved.pending.push({ id: crypto.randomUUID(), after, saw, source: model.source, action });
  send();
  emit("correcting", action);
  showAlso(action);
  remember();
}

const nextToSend = () => unsaved.pending.find(({ saved, problem }) => !saved && !problem);

async function send() {
  if (sending) return;
  sending = true;
  for (let next = nextToSend(); next; next = nextToSend()) {
    try {
      const { logged } = await post("correct", { video, correction: { ...next, tab } });
      Object.assign(next, { saved: true, logged });
      unsaved.trouble = "";
    } catch (error) {
      if (error instanceof Refusal) next.problem = error.message;
      else await retryAfter(next, error);
    }
    remember();
    follow();
  }
  sending = false;
}

async function follow() {
  if (following) return;
  following = true;
  while (unsaved.pending[0]?.saved || unsaved.pending[0]?.problem) {
    const [first] = unsaved.pending;
    try {
      await (first.problem ? drop(first) : takeOutcome(first));
    } catch (error) {
      if (error instanceof Refusal) first.problem = error.message;
      else await recover(first, error);
    }
    remember();
  }
  following = false;
}

async function takeOutcome({ id, action }) {
  const { state, outcome } = await get("outcome", { video, id });
  finish(state);
  if (outcome) emit("outcome", { id, action, outcome });
}

async function drop({ action, problem }) {
  finish(await get("state", { video }).catch(() => confirmed));
  refuse(action, problem);
}

function finish(state) {
  unsaved.pending.shift();
  if (!nextToSend()) unsaved.trouble = "";
  take(state);
}

/** If the server answers, it could not make the correction after all, which is then sent again. */
async function recover(correction, error) {
  await retryAfter(correction, error);
  if (error instanceof Lost) return;
  correction.saved = false;
  send();
}

async function retryAfter(correction, error) {
  correction.delay = Math.min(2 * (correction.delay ?? FIRST_RETRY_MS / 2), LAST_RETRY_MS);
  unsaved.trouble = error.message;
  remember();
  await sleep(correction.delay);
}

/** Waits until the server has made every correction, so that an export or a sample has them. */
export async function allSaved() {
  const refusals = new Set(unsaved.refused);
  while (unsaved.pending.length && !unsaved.trouble) await sleep(WAIT_MS);
  const problem = unsaved.trouble || unsaved.refused.find((one) => !refusals.has(one))?.problem;
  if (problem) throw new Error(`A change is not saved. ${problem}`);
}

/** Loads the analysis, then keeps up with other tabs and commands. */
export async function connect() {
  take(await get("state", { video }));
  send();
  follow();
  remember();
  setTimeout(poll, POLL_MS);
}

async function poll() {
  const seen = confirmed;
  const undisturbed = () => !unsaved.pending.length && confirmed === seen;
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
