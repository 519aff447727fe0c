"""Train the light face embedding on crops from face_gather.py, and write it as ONNX.

    python recipes/face_train.py CROPS OUT [--steps N] [--hold-out NAME] [--resume]

A small residual network learns to tell the people apart, with a margin on the cosine (CosFace).
The held-out set is never trained on; it gives the verification rate that is printed.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from onnx_export import export
from sklearn.metrics import roc_curve
from torch import nn
from torch.nn import functional

from castline.models.face_embeddings import SIDE

BATCH, PIXELS, VECTOR = 256, 56, 128
SCALE, MARGIN = 28, 0.2


def layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(*layer(width, width), *layer(width, width)[:2])
        nn.init.constant_(self[-1].weight, 0.2)

    def forward(self, maps):
        return functional.relu(maps + super().forward(maps))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.maps = nn.Sequential(
            *layer(3, 16, 4, 2),
            *layer(16, 48, 3, 2),
            *layer(48, 48),
            *layer(48, 96, 3, 2),
            Residual(96),
            Residual(96),
            *layer(96, 192, 3, 2),
            Residual(192),
        )
        self.head = nn.Sequential(
            nn.Flatten(), nn.Dropout(0.1), nn.Linear(192 * 16, VECTOR), nn.BatchNorm1d(VECTOR)
        )

    def forward(self, faces):
        """batch x 3 x 56 x 56 RGB levels. Each face is scaled by its own light and colour cast."""
        levels = (faces + 4).sqrt()
        middle = levels[..., 16:48, 14:42]
        mean = middle.mean((2, 3), keepdim=True)
        contrast = (middle - mean).abs().mean((1, 2, 3), keepdim=True) + 0.2
        levels = ((levels - 0.7 * mean - 0.3 * mean.mean(1, keepdim=True)) / contrast).clamp(-5, 5)
        return self.head(self.maps(levels.contiguous(memory_format=torch.channels_last))).float()


class Shipped(nn.Module):
    """The network behind SFace's interface, averaged over a face and its mirror image."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, faces):
        faces = functional.avg_pool2d(faces, SIDE // PIXELS)
        return self.network(torch.cat([faces, faces.flip(3)])).reshape(2, -1, VECTOR).sum(0)


def uniform(low, high, *shape):
    return low + (high - low) * torch.rand(*shape)


def roughen(faces):
    """What video does to a face: loose alignment, few pixels, hard light and a colour grade."""
    batch = len(faces)
    zoom, wide = uniform(-0.09, 0.07, batch).exp(), uniform(-0.04, 0.04, batch).exp()
    mirror, tilt = 2 * torch.randint(2, (batch,)) - 1, 0.05 * torch.randn(batch)
    x, y = 0.03 * torch.randn(2, batch)
    matrices = torch.stack([zoom * wide * mirror, -tilt, x, tilt * mirror, zoom, y], 1)
    grid = functional.affine_grid(matrices.reshape(-1, 2, 3), (batch, 3, PIXELS, PIXELS), False)
    faces = functional.grid_sample(faces, grid, padding_mode="border", align_corners=False)
    for part in faces[: batch // 4].chunk(2):
        small = functional.interpolate(
            part, int(uniform(18, 40, 1)), mode="bilinear", antialias=True
        )
        part[:] = functional.interpolate(small, PIXELS, mode="bilinear")
    light = torch.randn(batch, 1, 3, 3) * uniform(0, 0.55, batch, 1, 1, 1)
    faces = faces * functional.interpolate(light.exp(), PIXELS, mode="bilinear")
    faces = torch.lerp(faces.mean(1, keepdim=True), faces, uniform(0.4, 1.3, batch, 1, 1, 1))
    grade = uniform(-1.2, 0.1, batch, 1, 1, 1) + 0.1 * torch.randn(batch, 3, 1, 1)
    return (faces * grade.exp()).clamp_(0, 255)


def as_batch(faces: np.ndarray):
    return torch.from_numpy(faces).permute(0, 3, 1, 2).contiguous().float()


@torch.no_grad()
def verification_rate(network: Network, faces: np.ndarray, people: np.ndarray) -> float:
    """One minus the equal error rate, over every pair of the first 1500 faces."""
    small = functional.interpolate(as_batch(faces[:1500]), PIXELS, mode="bilinear")
    embeddings = functional.normalize(network.eval()(small)).numpy()
    network.train()
    a, b = np.triu_indices(len(embeddings), 1)
    false, true, _ = roc_curve(people[a] == people[b], (embeddings @ embeddings.T)[a, b])
    return float(true[np.abs(1 - false - true).argmin()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=10000)
    parser.add_argument("--hold-out", default="lfw_pairs")
    parser.add_argument("--resume", action="store_true", help="go on from OUT/face.pt")
    parser.add_argument("--stop-after", type=float, default=np.inf, help="seconds; then resume")
    arguments = parser.parse_args()
    sets = {path.stem: np.load(path) for path in sorted(arguments.crops.glob("*.npz"))}
    held = dict(sets.pop(arguments.hold_out))
    faces = np.concatenate([file["faces"] for file in sets.values()])
    names = np.concatenate([file["people"] + (n << 20) for n, file in enumerate(sets.values())])
    people = torch.from_numpy(np.unique(names, return_inverse=True)[1])
    print(f"{len(faces)} faces of {people.max() + 1} people")
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last)
    network.centres = nn.Parameter(0.02 * torch.randn(people.max() + 1, VECTOR))
    groups = [{"params": [p], "weight_decay": 0.1 * (p.ndim > 1)} for p in network.parameters()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    checkpoint, step = arguments.out / "face.pt", 0
    if arguments.resume:
        weights, moments, step = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    began, recent = time.monotonic(), []
    while step < arguments.steps and time.monotonic() - began < arguments.stop_after:
        step += 1
        torch.manual_seed(step)
        done = step / arguments.steps
        for group in optimiser.param_groups:
            group["lr"] = 4e-3 * min(step / 150, 1, 1.6 * (1 - done) + 0.005)
        rows = torch.randint(len(faces), (BATCH,))
        batch = roughen(as_batch(faces[rows.numpy()]))
        with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):
            embeddings = functional.normalize(network(batch))
            logits = (SCALE * embeddings @ functional.normalize(network.centres).T).float()
        logits[torch.arange(BATCH), people[rows]] -= SCALE * MARGIN * min(3 * done, 1)
        loss = functional.cross_entropy(logits, people[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        recent.append(loss.item())
        if step % 1000 == 0:
            rate, seconds = verification_rate(network, **held), time.monotonic() - began
            loss = np.mean(recent[-200:])
            print(f"step {step}: loss {loss:.2f}, verified {rate:.1%}, {seconds:.0f} s", flush=True)
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.save((network.state_dict(), optimiser.state_dict(), step), checkpoint)
    example, path = torch.rand(1, 3, SIDE, SIDE), arguments.out / "face_embedding.onnx"
    export(Shipped(network), example, path, ["embedding"], {0: "faces"})
    print(f"stopped at step {step}")


if __name__ == "__main__":
    main()
