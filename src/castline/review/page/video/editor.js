// Retyping words in place.

import { h } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { model } from "./model.js";
import { pause, player } from "./player.js";
import { findQuote } from "./predict.js";
import { correct, refuse, setDraft, unsaved } from "./saving.js";
import { quote, selectedWords, selection, selectWords, wordAt } from "./selection.js";
import { showTab } from "./tabs.js";
import { draw, mark, panel, paragraphOf, transcript, wordElement } from "./transcript.js";

const DRAFT = "words";

const captionOf = (word) => model.captions.find(({ first, last }) => first <= word && word <= last);

/** The selected words or, where a turn is selected, its caption at the playhead. */
function wordsToEdit() {
  if (selection.kind === "words") {
    return [selection.first, Math.min(selection.last, paragraphOf(selection.first).last)];
  }
  const [selected, heard] = [selectedWords(), Math.max(wordAt(player.time), 0)];
  const caption = captionOf(!selected.length || selected.includes(heard) ? heard : selected[0]);
  return caption ? [caption.first, caption.last] : [];
}

/** @param {{typed?: string, at?: number}} options Text to begin with, or a word to highlight. */
export function edit({ typed, at = -1 } = {}) {
  const [first, last] = wordsToEdit();
  if (first === undefined || transcript.frozen) return;
  pause();
  showTab("transcript");
  selectWords(first, last);
  mark();
  const [words, saw] = [quote(first, last), model.revision];
  const field = h(
    "span.editor",
    { contentEditable: "plaintext-only", role: "textbox", ariaLabel: "The words" },
    typed ?? words.text,
  );
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText holds typed line breaks.
  const action = () => ({ kind: "reword", words, text: field.innerText.trim() });
  const isChanged = () => action().text !== words.text;

  function finish(keep) {
    const retyped = keep && isChanged() && action();
    field.onblur = null;
    transcript.frozen = false;
    field.remove();
    for (const span of spans) span.hidden = false;
    if (retyped) correct(retyped, saw);
    else draw();
    setDraft(DRAFT, undefined);
    if (document.activeElement === document.body) panel.focus({ preventScroll: true });
  }

  field.oninput = () => setDraft(DRAFT, isChanged() ? action() : undefined);
  // The field is still the active one when it is the window that lost the focus.
  field.onblur = () => document.activeElement === field || finish(true);
  field.onkeydown = (event) => {
    if (
      event.isComposing ||
      !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))
    )
      return;
    event.preventDefault();
    event.stopPropagation();
    finish(event.key === "Enter");
  };

  const spans = selectedWords().map(wordElement);
  transcript.frozen = true;
  spans[0].before(field);
  for (const span of spans) span.hidden = true;
  field.focus();
  field.oninput();
  const [text, inside] = [field.firstChild, first <= at && at <= last];
  const end = inside ? quote(first, at).text.length : text.length;
  getSelection()?.setBaseAndExtent(
    text,
    inside ? end - model.words[at].text.length : end,
    text,
    end,
  );
}

panel.addEventListener("mousedown", (event) => {
  if (event.detail === 2 && event.target.dataset.word)
    edit({ at: Number(event.target.dataset.word) });
});

on("retype", (action) => {
  if (action.kind !== "reword") return;
  const caption = captionOf(Math.max(wordAt(action.words.start), 0));
  const [first, last] = findQuote(action.words) ?? [caption?.first, caption?.last];
  if (first === undefined) return refuse(action, "Those words are gone.");
  selectWords(first, last);
  edit({ typed: action.text });
});

if (unsaved.drafts[DRAFT]) {
  refuse(unsaved.drafts[DRAFT], "You were typing this when the page was closed.");
  setDraft(DRAFT, undefined);
}
