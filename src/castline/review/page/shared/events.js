// How the parts of a page hear of one another's changes.

const listeners = new EventTarget();

/** `events` are names with spaces between them. */
export function on(events, listener) {
  for (const name of events.split(" ")) {
    listeners.addEventListener(name, (event) =>
      listener(/** @type {CustomEvent} */ (event).detail),
    );
  }
}

/** @type {(name: string, detail?: unknown) => void} */
export const emit = (name, detail) => listeners.dispatchEvent(new CustomEvent(name, { detail }));
