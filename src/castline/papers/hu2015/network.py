"""The paper's network (sections 3.1 and 4): faces alone, or faces and sounds."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, relu

from castline.columns import Array
from castline.papers.hu2015.cast_model import FACE_HEIGHT, FACE_WIDTH, SOUND_FEATURES

FIRST_MAPS, SECOND_MAPS, FEATURES, HIDDEN = 48, 256, 1024, 2048
POOLED = SECOND_MAPS * 7 * 5
BIAS = 0.01
# The paper does not say how pixels are scaled. In one trial on a time split of drama-dev, local
# normalisation gained nine points over scaling whole crops. These are its blurs' sigmas in pixels.
LIGHT_BLUR, CONTRAST_BLUR = 2.5, 4.0
# Added to grey levels and to contrasts, so that dark and flat parts are not blown up into noise.
DARK, FLAT = 8.0, 0.05


class Network(nn.Module):
    """The face's last pooled maps and the sound both feed the 1,024 "fused" units."""

    light_down: Tensor
    light_across: Tensor
    contrast_down: Tensor
    contrast_across: Tensor
    sound_mean: Tensor
    sound_deviation: Tensor

    def __init__(self, people: int, generator: torch.Generator) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, FIRST_MAPS, 15)
        self.second = nn.Conv2d(FIRST_MAPS, SECOND_MAPS, (5, 4))
        # 7 x 5 filters over 7 x 5 maps have one position each: a matrix product, which is faster.
        self.third = nn.Linear(POOLED, FEATURES)
        self.hidden = nn.Linear(FEATURES, HIDDEN)
        self.names = nn.Linear(HIDDEN, people)
        self.sound: nn.Linear | None = None
        for layer in (self.first, self.second, self.third, self.hidden, self.names):
            _initialise(layer, generator)
        for name, pixels in (("light", LIGHT_BLUR), ("contrast", CONTRAST_BLUR)):
            self.register_buffer(f"{name}_down", _blur(FACE_HEIGHT, pixels))
            self.register_buffer(f"{name}_across", _blur(FACE_WIDTH, pixels).T)

    def add_sound(self, sounds: Array, generator: torch.Generator) -> None:
        """Extend the face network. `sounds` set the scale of each feature."""
        self.sound = nn.Linear(SOUND_FEATURES, FEATURES, bias=False)
        _initialise(self.sound, generator)
        self.register_buffer("sound_mean", torch.tensor(sounds.mean(axis=0)))
        self.register_buffer("sound_deviation", torch.tensor(sounds.std(axis=0) + 1e-3))

    def encode_faces(self, faces: Tensor) -> Tensor:
        """The faces' (n x 50 x 40 x RGB) input to the 1,024 units, before the ReLU."""
        with torch.autocast("cpu", enabled=False):
            maps = self.normalised(faces).contiguous(memory_format=torch.channels_last)
        # Equation 1 rectifies again after pooling, which changes no mean of rectified values.
        maps = avg_pool2d(relu(self.first(maps)), 2)
        maps = avg_pool2d(relu(self.second(maps)), 2)
        seen: Tensor = self.third(maps.flatten(1))
        return seen

    def normalised(self, faces: Tensor) -> Tensor:
        """Local contrast normalisation of each colour's log brightness."""
        logs = (faces.permute(0, 3, 1, 2) + DARK).log()
        detail = logs - self.light_down @ logs @ self.light_across
        power = self.contrast_down @ detail.square().mean(1, keepdim=True) @ self.contrast_across
        return detail / (power.sqrt() + FLAT)

    def encode_sounds(self, sounds: Tensor) -> Tensor:
        """The sounds' input to the 1,024 units. A row of NaN, for no sound, gives zeros."""
        assert self.sound is not None
        heard: Tensor = self.sound(self.standard(sounds))
        return heard

    def standard(self, sounds: Tensor) -> Tensor:
        return ((sounds - self.sound_mean) / self.sound_deviation).nan_to_num()

    def forward(self, features: Tensor) -> Tensor:
        """Each name's logit, from the rectified 1,024 units."""
        logits: Tensor = self.names(relu(self.hidden(features)))
        return logits


def _blur(side: int, pixels: float) -> Tensor:
    """A Gaussian blur along one side, as a matrix."""
    places = torch.arange(side)
    return (-0.5 * ((places[:, None] - places) / pixels) ** 2).softmax(dim=1)


def _initialise(layer: nn.Conv2d | nn.Linear, generator: torch.Generator) -> None:
    """Gaussian weights within -1 to 1, scaled by the fan-in's root; biases of 0.01."""
    with torch.no_grad():
        nn.init.trunc_normal_(layer.weight, a=-1, b=1, generator=generator)
        layer.weight /= math.sqrt(layer.weight[0].numel())
        if layer.bias is not None:
            layer.bias.fill_(BIAS)
