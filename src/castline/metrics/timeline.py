"""Arithmetic on spans: cut time at every edge, then count who speaks in each slice."""

import numpy as np
from scipy import sparse

from castline.columns import Array, spread
from castline.tables.rttm import Spans

NO_SPANS = Spans.of([])


def unnamed(starts: Array, ends: Array) -> Spans:
    return Spans(starts, ends, np.full(len(starts), ""))


def merged(spans: Spans, touching: bool = False) -> Spans:
    """Each name's overlapping spans as one, in order of name and then of start."""
    rows: list[tuple[float, float, str]] = []
    ordered = spans[np.lexsort((spans.start, spans.name))]
    for start, end, name in zip(*(c.tolist() for c in vars(ordered).values()), strict=True):
        first, last, previous = rows[-1] if rows else (0.0, 0.0, None)
        if name == previous and (start < last or (touching and start == last)):
            rows[-1] = (first, max(last, end), name)
        else:
            rows.append((start, end, name))
    return Spans.of(rows)


def cropped(spans: Spans, regions: Spans) -> Spans:
    """The parts of the spans inside the regions, which are in order and apart."""
    region, span = spread(
        np.searchsorted(regions.end, spans.start, "right"),
        np.searchsorted(regions.start, spans.end),
    )
    starts = np.maximum(spans.start[span], regions.start[region])
    return Spans(starts, np.minimum(spans.end[span], regions.end[region]), spans.name[span])


def in_milliseconds(spans: Spans) -> Spans:
    """As an RTTM file holds them: the start and the duration are each rounded to 3 decimals."""
    starts, durations = (
        np.array([round(time, 3) for time in times.tolist()], float)
        for times in (spans.start, spans.end - spans.start)
    )
    return Spans(starts, starts + durations, spans.name)


class Slices:
    """Time, cut wherever any of the given spans starts or ends."""

    def __init__(self, *spans: Spans) -> None:
        self.edges = np.unique(np.concatenate([[0], *(np.r_[s.start, s.end] for s in spans)]))
        self.lengths = np.diff(self.edges)

    def speakers(self, spans: Spans) -> tuple[list[str], sparse.csr_array]:
        """The names, and a row for each with a 1 in every slice where they speak."""
        names, owners = np.unique(spans.name, return_inverse=True)
        places, span = spread(*(np.searchsorted(self.edges, t) for t in (spans.start, spans.end)))
        shape = (len(names), len(self.lengths))
        counts = sparse.csr_array((np.ones(len(span)), (owners[span], places)), shape=shape)
        return names.tolist(), counts.sign()

    def inside(self, spans: Spans) -> Array:
        """Whether any of the spans covers each slice."""
        begun, over = (
            np.searchsorted(np.sort(times), self.edges[:-1], "right")
            for times in (spans.start, spans.end)
        )
        return np.asarray(begun > over)


def together(first: sparse.csr_array, second: sparse.csr_array, lengths: Array) -> Array:
    """For how long each speaker of the first speaks with each of the second."""
    return np.asarray((first.multiply(lengths) @ second.T).toarray())
