"""Laying the evidence and the cast out as a graph."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse

from castline.columns import Array
from castline.decide import links as cues
from castline.decide.graph import Graph, Nodes, membership
from castline.decide.links import Links
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence, Hints, Samples, Segments, Tracks
from castline.scoring.calibration import calibrated, less_common_part, wccn

# A sample's weight against the video's own. More weight asks for a closer match, which on
# drama-dev halves the strangers whom a recording names.
PHOTO_WORTH, RECORDING_WORTH = 0.7, 1.5
# Segments that the segmentation gives less chance than this of sharing a speaker calibrate the
# voice embedding.
STRANGER_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class Layout:
    """The graph's nodes are the segments, then the tracks, then the names."""

    graph: Graph
    cues: dict[str, sparse.csr_array]
    """The graph's links, cue by cue."""
    segments: slice
    tracks: slice
    names: list[str]
    pinned: Array
    """For each node, the name's node that the user has tied it to, or else itself."""


def lay_out(
    evidence: Evidence, cast: Cast, watched: dict[str, Array], without: Collection[str]
) -> Layout:
    """`watched` has, for each cue from the picture, each observation's log-odds of speaking."""
    segments, observations = evidence.segments, evidence.observations
    tracks, photos = _fitted_faces(evidence, cast.faces)
    names = np.unique(np.concatenate([cast.faces.name, cast.voices.name, cast.hints.name]))
    first_track, first_name = len(segments), len(segments) + len(tracks)
    total = first_name + len(names)
    starts, ends = cues.track_spans(observations, len(tracks))

    def matrix(links: Links, first: int = 0, second: int = 0) -> sparse.csr_array:
        places = (links.first + first, links.second + second)
        half = sparse.csr_array((links.ratio.astype(np.float32), places), shape=(total, total))
        return sparse.csr_array(half + half.T)

    def by_face(odds: Array) -> sparse.csr_array:
        links = cues.face_links(segments, observations, odds, evidence.offset_ticks)
        return matrix(links, 0, first_track)

    together = cues.together_links(starts, ends)
    flow = cues.flow_links(segments)
    links = {
        **{cue: by_face(odds) for cue, odds in watched.items()},
        "screen": by_face(cues.screen_odds(observations)),
        "flow": matrix(flow),
        "look": matrix(cues.look_links(tracks, starts, ends), first_track, first_track),
        "place": matrix(
            cues.resume_links(observations, starts, ends, evidence.cuts), first_track, first_track
        ),
        "together": matrix(together, first_track, first_track),
    }
    certain = np.isposinf(cast.hints.weight)
    for cue in np.unique(cast.hints.cue[~certain]).tolist():
        hints = cast.hints[(cast.hints.cue == cue) & ~certain]
        links[cue] = matrix(_hint_links(hints, segments, names), 0, first_name)
    links = {cue: ratios for cue, ratios in links.items() if cue not in without}

    voice, voice_weight = _embeddings(
        segments.embedding, segments.weight, 0, cast.voices, RECORDING_WORTH, names, total
    )
    face, face_weight = _embeddings(
        tracks.embedding, tracks.weight, first_track, photos, PHOTO_WORTH, names, total
    )
    nodes = Nodes(
        voice=voice,
        voice_weight=voice_weight * ("voice" not in without),
        face=face,
        face_weight=face_weight * ("face" not in without),
        speech=_placed((segments.end - segments.start) / TICKS_PER_SECOND, 0, total),
        names=_placed(np.ones(len(names)), first_name, total),
        count=np.ones(total, np.float32),
        time=_placed(np.r_[segments.start, (starts + ends) / 2] / TICKS_PER_SECOND, 0, total),
    )
    later, back = np.nonzero(segments.same < STRANGER_CHANCE)
    unlike = np.c_[later - back - 1, later][later > back]
    scales = {
        "voice": calibrated(evidence.voice_scale, segments.embedding, segments.weight, unlike),
        "face": calibrated(
            evidence.face_scale, tracks.embedding, tracks.weight, np.c_[together[:2]]
        ),
    }
    graph = Graph(nodes, reduce(add, links.values()), scales)
    pinned = _pins(cast.hints[certain], segments, names, first_name)
    return Layout(
        graph, links, slice(0, first_track), slice(first_track, first_name), names.tolist(), pinned
    )


def _fitted_faces(evidence: Evidence, photos: Samples) -> tuple[Tracks, Samples]:
    """The tracks and the cast's photos, with their embeddings fitted to this video."""
    tracks, photos = (
        replace(evidence.tracks, embedding=wccn(evidence.tracks.embedding, evidence.face_scatter)),
        replace(photos, embedding=wccn(photos.embedding, evidence.face_scatter)),
    )
    own, theirs = (
        less_common_part(t.embedding, tracks, evidence.face_scale) for t in (tracks, photos)
    )
    return replace(tracks, embedding=own), replace(photos, embedding=theirs)


def _placed(values: Array, first: int, total: int) -> Array:
    column = np.zeros((total, *values.shape[1:]), np.float32)
    column[first : first + len(values)] = values
    return column


def _embeddings(
    embeddings: Array,
    weights: Array,
    first: int,
    samples: Samples,
    worth: float,
    names: Array,
    total: int,
) -> tuple[Array, Array]:
    """Weighted embeddings and their weights for every node, the cast's samples summed by name."""
    sums, weights = (
        _placed(embeddings * weights[:, None], first, total),
        _placed(weights, first, total),
    )
    if len(samples) and embeddings.size:
        owners = membership(np.searchsorted(names, samples.name), len(names)).T
        sums[total - len(names) :] = owners @ (samples.embedding * worth * samples.weight[:, None])
        weights[total - len(names) :] = owners @ (worth * samples.weight)
    return sums, weights


def _hint_links(hints: Hints, segments: Segments, names: Array) -> Links:
    hint, segment, shared = cues.hinted_segments(hints, segments)
    faces = np.flatnonzero(hints.track >= 0)
    share = np.r_[shared / (hints.end - hints.start)[hint].clip(1e-3), np.ones(len(faces))]
    hint, node = np.r_[hint, faces], np.r_[segment, len(segments) + hints.track[faces]]
    return Links(
        node, np.searchsorted(names, hints.name[hint]), share * hints.weight[hint].clip(-1e3)
    )


def _pins(hints: Hints, segments: Segments, names: Array, first_name: int) -> Array:
    """A segment follows the last certain hint that covers most of it."""
    pinned = np.arange(first_name + len(names))
    name = first_name + np.searchsorted(names, hints.name)
    hint, segment, shared = cues.hinted_segments(hints, segments)
    most = shared * TICKS_PER_SECOND >= (segments.end - segments.start)[segment] / 2
    pinned[segment[most]] = name[hint[most]]
    pinned[len(segments) + hints.track[hints.track >= 0]] = name[hints.track >= 0]
    return pinned
