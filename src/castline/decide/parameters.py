"""The decision's fitted numbers, as one frozen set. Weights and biases are in log-odds."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from castline.spatial.attention import Weights, shipped_weights

SHIPPED = Path(__file__).with_name("parameters.json")


@dataclass(frozen=True)
class Parameters:
    # A face's odds of speaking.
    sync_weight: float
    motion_weight: float
    mute_bias: float  # With no sound; it leans towards speech, which dark faces hide.
    head_weight: float
    mute_head_weight: float
    screen_weight: float  # Editors show the speaker more often than a listener.
    max_face_cue: float
    voice_over_sync: float  # A talking face whose mean sync is below this is under a voice-over,
    voice_over_sum: float  # once its sync adds up to minus this, or it has talked for long.

    # Links between segments, and between tracks.
    flow_weights: tuple[float, float, float]  # For the segment before, and the two before that.
    look_match: float  # The cosine from which two tracks' looks suggest one person.
    look_weight: float
    max_look: float
    resume_weight: float  # For a track that begins where another was lost.
    max_links: float  # People who share many scenes gather chance links, so the sum levels off.

    # Clustering.
    merge_prior: float  # Two clusters are different people until the cues say otherwise.
    size_prior: float  # A small cluster most likely belongs to whoever talks most.
    small_seconds: float  # The size at which a cluster feels half of that pull.
    face_veto: float  # How fast unlike faces take away the worth of like voices.
    separation_weight: float
    claim_margin: float  # By which a silent face's lips must fit a segment best, to claim it,
    claim_odds: float  # and the sum of such leads from which its claim is heard.
    unit_odds: float  # Nodes that agree this strongly move as one.
    scene_weight: float  # For someone who is heard or seen within `scene_seconds`.
    scene_seconds: float

    # Names.
    photo_worth: float  # A sample's weight against the video's own. More asks for a closer match.
    recording_worth: float
    name_prior: float  # With none of the cast found yet,
    found_name_prior: float  # and with all of the rest found.
    cast_size_weight: float  # Against a name, for each e-fold of members sought, up to six.
    small_name_prior: float  # A small cluster must match better still.

    # Posteriors.
    temperature: float  # Cues overlap in what they know, so their sum is softened.
    neighbour_weight: float  # In an overlap, for whoever speaks just before or after it.
    speaking_lip_weight: float  # How far lips sway a face's chance of speaking, given the turns.
    speaking_motion_weight: float  # The same for motion alone: several people may talk at once.

    # Where the speaker changes with no pause: for each tick, and then for each place.
    edge_lip_weight: float
    edge_move_cost: float
    edge_change_weight: float
    edge_pause_weight: float
    edge_cut_weight: float

    attention: Weights = field(default_factory=shipped_weights, repr=False, compare=False)


@cache
def load_parameters(path: Path = SHIPPED) -> Parameters:
    return msgspec.json.decode(path.read_bytes(), type=Parameters)
