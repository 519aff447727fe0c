"""Training the face network, and fine-tuning the face-and-sound network from it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, relu

from castline.columns import Array
from castline.papers.hu2015.augment import augment_faces, augment_sounds
from castline.papers.hu2015.features import centres
from castline.papers.hu2015.network import Network
from castline.papers.hu2015.samples import Samples, draw
from castline.progress import Progress, silent

SOUNDS_PER_FACE = 5
"""Section 4.1."""
# The paper gives no optimiser. These are usual values for AdamW, checked on part of drama-dev.
BATCH, RATE, FINE_TUNING_RATE, WEIGHT_DECAY = 48, 6e-4, 3e-4, 0.05
FINE_TUNING_SHARE, SMOOTHING = 0.4, 0.1
# Faces alone already tell the training pairs apart, so the sound would never be learnt. Hiding
# one or the other (modality dropout) makes the network use both, and lets it work from either.
HIDDEN_FACES, HIDDEN_SOUNDS = 0.3, 0.2
# An epoch has at least this many steps, so that a network trained on little footage converges.
MIN_EPOCH_STEPS = 20


@dataclass(frozen=True)
class Networks:
    face: Network
    fused: Network


def fit_networks(
    faces: Samples,
    sounds: Samples,
    epochs: int,
    seed: int,
    step: str = "Training",
    progress: Progress = silent,
) -> Networks:
    """Every member is drawn equally often, however much of the footage is theirs."""
    faces, sounds = faces.members(), sounds.members()
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    people, device = int(faces.person.max()) + 1, _device()
    steps = epochs * max(len(faces) // BATCH, MIN_EPOCH_STEPS)
    deviation = sounds.value.std(axis=0)

    def tensor(values: Array) -> Tensor:
        return torch.from_numpy(values).to(device)

    def random_faces(network: Network) -> tuple[Tensor, Array]:
        who = rng.integers(people, size=BATCH)
        crops = augment_faces(faces.value[draw(faces.person, who, rng)], rng)
        return network.encode_faces(tensor(crops)), who

    def face_batch(network: Network) -> tuple[Tensor, Tensor]:
        seen, who = random_faces(network)
        return network(relu(seen)), tensor(who)

    def pair_batch(network: Network) -> tuple[Tensor, Tensor]:
        seen, who = random_faces(network)
        seen, who = seen.repeat(SOUNDS_PER_FACE, 1), np.tile(who, SOUNDS_PER_FACE)
        heard = augment_sounds(sounds.value[draw(sounds.person, who, rng)], deviation, rng)
        dropout = rng.random(len(who))
        heard[dropout > 1 - HIDDEN_SOUNDS] = np.nan
        seen = seen * tensor(dropout >= HIDDEN_FACES)[:, None]
        return network(relu(seen + network.encode_sounds(tensor(heard)))), tensor(who)

    face = Network(people, generator).to(device)
    _optimise(face, face_batch, steps, RATE, f"{step} the face network", progress)
    fused = copy.deepcopy(face)
    fused.add_sound(sounds.value, generator)
    steps = max(round(steps * FINE_TUNING_SHARE), 1)
    _optimise(fused.to(device), pair_batch, steps, FINE_TUNING_RATE, f"{step} with sound", progress)
    return Networks(face, fused)


@torch.no_grad()
def apply(network: Network, part: Callable[[Tensor], Tensor], values: Array) -> Array:
    """Run one of a trained network's methods over many rows, in batches and at full precision."""
    device = next(network.parameters()).device
    batches = torch.split(torch.from_numpy(values), 256)
    return torch.cat([part(batch.to(device, torch.float32)).cpu() for batch in batches]).numpy()


def encode_crops(network: Network, crops: Array) -> Array:
    return apply(network, network.encode_faces, centres(crops))


def fuse(network: Network, seen: Array, sounds: Array) -> Array:
    """The fused features of pairs, given each pair's face from `encode_crops`."""
    return np.asarray((seen + apply(network, network.encode_sounds, sounds)).clip(0))


def name_chances(network: Network, features: Array) -> Array:
    return apply(network, lambda batch: network(batch).softmax(dim=1), features)


def _device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _optimise(
    network: Network,
    batch: Callable[[Network], tuple[Tensor, Tensor]],
    steps: int,
    rate: float,
    step: str,
    progress: Progress,
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.15)
    # bfloat16 halves the time where the processor has it, and is far slower where it has not.
    abilities = torch.cpu.get_capabilities()
    use_bfloat16 = bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        for done in range(steps):
            progress(step, done, steps)
            with torch.autocast("cpu", enabled=use_bfloat16):
                loss = cross_entropy(*batch(network), label_smoothing=SMOOTHING)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
    network.zero_grad()
    progress(step, steps, steps)
