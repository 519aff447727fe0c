"""Laying the evidence and the cast out as a graph."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse

from castline.columns import Array
from castline.decide import links as cues
from castline.decide.channels import channel_links
from castline.decide.graph import Graph, Nodes
from castline.decide.links import Links
from castline.decide.parameters import Parameters
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence, Hints, Samples, Segments, Tracks
from castline.scoring.calibration import Calibration
from castline.scoring.normalisation import adapted, for_footage, less_common_part, wccn
from castline.scoring.profiles import Profiles, membership
from castline.scoring.scorer import Scorer

# Segments that the segmentation gives less chance than this of sharing a speaker calibrate the
# voice embedding.
STRANGER_CHANCE = 0.05
# Of a large cast, the likeliest few are tried, and all whom one segment or track matches this well.
SMALL_CAST, PLAUSIBLE, BLOCK = 20, 3.0, 2000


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
    evidence: Evidence,
    cast: Cast,
    face_cues: dict[str, Array],
    without: Collection[str],
    parameters: Parameters,
    scorer: Scorer,
) -> Layout:
    """`face_cues` has, for each cue from the picture, each observation's log-odds of speaking."""
    segments, observations = evidence.segments, evidence.observations
    tracks, photos = _fitted_faces(evidence, cast.faces, scorer.face)
    video = Profiles.stack([Profiles.of("voice", segments), Profiles.of("face", tracks)])
    names = np.array(sorted(cast.names), str)
    samples = cast_profiles(replace(cast, faces=photos), names, parameters)
    is_member = samples.voice_weight + samples.face_weight > 0
    kept = np.isin(names, cast.hints.name) | _is_plausible(samples, video, scorer)
    members = is_member[kept] * is_member.sum() / max(is_member[kept].sum(), 1)
    names, samples = names[kept], samples[kept]
    first_track, first_name = len(segments), len(segments) + len(tracks)
    total = first_name + len(names)
    starts, ends = cues.track_spans(observations, len(tracks))

    def matrix(links: Links, first: int = 0, second: int = 0) -> sparse.csr_array:
        places = (links.first + first, links.second + second)
        half = sparse.csr_array((links.ratio.astype(np.float32), places), shape=(total, total))
        return sparse.csr_array(half + half.T)

    def by_face(odds: Array) -> sparse.csr_array:
        links = cues.face_links(
            segments, observations, odds, evidence.offset_ticks, parameters.max_face_cue
        )
        return matrix(links, 0, first_track)

    together = cues.together_links(starts, ends)
    flow = cues.flow_links(segments, parameters.flow_weights)
    looks = cues.look_links(tracks, starts, ends, parameters)
    resumes = cues.resume_links(observations, starts, ends, evidence.cuts, parameters.resume_weight)
    links = {
        **{cue: by_face(odds) for cue, odds in face_cues.items()},
        "screen": by_face(parameters.screen_weight * cues.screen_share(observations)),
        "flow": matrix(flow),
        "channel": matrix(channel_links(evidence)),
        "look": matrix(looks, first_track, first_track),
        "place": matrix(resumes, first_track, first_track),
        "together": matrix(together, first_track, first_track),
    }
    certain = np.isposinf(cast.hints.weight)
    for cue in np.unique(cast.hints.cue[~certain]).tolist():
        hints = cast.hints[(cast.hints.cue == cue) & ~certain]
        links[cue] = matrix(_hint_links(hints, segments, names), 0, first_name)
    links = {cue: ratios for cue, ratios in links.items() if cue not in without}

    profiles = Profiles.stack([video, samples])
    nodes = Nodes(
        voice=profiles.voice,
        voice_weight=profiles.voice_weight * ("voice" not in without),
        face=profiles.face,
        face_weight=profiles.face_weight * ("face" not in without),
        speech=_placed((segments.end - segments.start) / TICKS_PER_SECOND, 0, total),
        names=_placed(np.ones(len(names)), first_name, total),
        members=_placed(members, first_name, total),
        count=np.ones(total, np.float32),
        time=_placed(np.r_[segments.start, (starts + ends) / 2] / TICKS_PER_SECOND, 0, total),
    )
    later, back = np.nonzero(segments.same < STRANGER_CHANCE)
    unlike = np.c_[later - back - 1, later][later > back]
    face = adapted(scorer.face, tracks.embedding, tracks.weight, np.c_[together[:2]])
    scorer = Scorer(
        adapted(scorer.voice, segments.embedding, segments.weight, unlike),
        for_footage(face, tracks),
    )
    graph = Graph(nodes, reduce(add, links.values()), scorer, parameters)
    pinned = _pins(cast.hints[certain], segments, names, first_name)
    return Layout(
        graph, links, slice(0, first_track), slice(first_track, first_name), names.tolist(), pinned
    )


def cast_profiles(cast: Cast, names: Array, parameters: Parameters) -> Profiles:
    """The samples of each of these names, which are sorted."""
    voices = Profiles.of("voice", cast.voices, parameters.recording_worth)
    faces = Profiles.of("face", cast.faces, parameters.photo_worth)
    owner = np.searchsorted(names, np.concatenate([cast.voices.name, cast.faces.name]))
    return Profiles.stack([voices, faces]).pooled(membership(owner, len(names)))


def _is_plausible(samples: Profiles, video: Profiles, scorer: Scorer) -> Array:
    """False for those of a large cast who resemble nobody here. The graph then stays small."""
    if len(samples) <= SMALL_CAST:
        return np.ones(len(samples), bool)
    blocks = (video[first : first + BLOCK] for first in range(0, len(video), BLOCK))
    best = [scorer.all_pairs(block, samples).fused.max(axis=0) for block in blocks]
    scores = np.max([np.full(len(samples), -np.inf), *best], axis=0)
    return np.asarray(scores > min(np.sort(scores)[-SMALL_CAST - 1], PLAUSIBLE))


def _fitted_faces(
    evidence: Evidence, photos: Samples, calibration: Calibration
) -> tuple[Tracks, Samples]:
    """The tracks and the cast's photos, with their embeddings fitted to this video."""
    own, theirs = (wccn(t.embedding, evidence.face_scatter) for t in (evidence.tracks, photos))
    tracks = replace(evidence.tracks, embedding=own)
    own, theirs = (less_common_part(rows, tracks, calibration) for rows in (own, theirs))
    return replace(tracks, embedding=own), replace(photos, embedding=theirs)


def _placed(values: Array, first: int, total: int) -> Array:
    column = np.zeros((total, *values.shape[1:]), np.float32)
    column[first : first + len(values)] = values
    return column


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
