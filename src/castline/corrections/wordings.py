"""Putting the user's words into captions, which later corrections may have split or joined."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from castline.corrections.entries import Wording
from castline.result import Result


def with_wordings(result: Result, wordings: Iterable[Wording]) -> Result:
    """A wording applies wherever the words that it replaced are still said at that time."""
    captions = list(result.captions)
    for wording in wordings:
        rows = [
            n for n, c in enumerate(captions) if c.start < wording.end and c.end > wording.start
        ]
        texts = _reworded([captions[row].text for row in rows], wording)
        for row, text in zip(rows, texts, strict=True):
            captions[row] = replace(captions[row], text=text)
    return replace(result, captions=tuple(caption for caption in captions if caption.text))


def _reworded(texts: list[str], wording: Wording) -> list[str]:
    if wording.was in texts:
        row = texts.index(wording.was)
        return [*texts[:row], wording.text, *texts[row + 1 :]]
    old, was = " ".join(texts).split(), wording.was.split()
    at = next((n for n in range(len(old)) if old[n : n + len(was)] == was), None)
    if at is None:
        return texts
    new = old[:at] + wording.text.split() + old[at + len(was) :]
    moved = {0: 0, len(old): len(new)}
    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        moved = {n: min(new_first + n - first, new_last) for n in range(first, last)} | moved
    edges = [moved[n] for n in accumulate((len(text.split()) for text in texts), initial=0)]
    dealt = [new[first:last] for first, last in pairwise(edges)]
    return [
        text if words == text.split() else " ".join(words)
        for text, words in zip(texts, dealt, strict=True)
    ]
