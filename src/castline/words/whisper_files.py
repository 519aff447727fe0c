"""OpenAI's Whisper weights, fetched from the hub and laid out for CTranslate2 without PyTorch."""

import json
import shutil
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from castline.columns import Array
from castline.errors import InputError, ModelError
from castline.models.catalog import Hub, Model
from castline.models.download import cache_folder, download
from castline.progress import Progress

SIZES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
COPIED = ("tokenizer.json", "preprocessor_config.json")
FILES = ("config.json", "generation_config.json", *COPIED, "model.safetensors")
FORMAT = 1


def whisper_folder(model: str, progress: Progress) -> Path:
    """A folder that faster-whisper can open, for a size or for a folder of either kind."""
    size = model.removeprefix("openai/").removeprefix("whisper-")
    given = Path(model)
    if size in SIZES:
        name = size
    elif (given / "model.bin").is_file() and (given / "tokenizer.json").is_file():
        return given
    elif all((given / file).is_file() for file in FILES):
        from castline.media.container import fingerprint

        name = fingerprint(given / "model.safetensors")[:12]
    else:
        raise InputError(
            f"No Whisper model is called {model}. Give one of {', '.join(SIZES)}, "
            f"or a folder with {', '.join(FILES)}."
        )
    folder = cache_folder() / f"whisper-{name}-v{FORMAT}"
    if not folder.is_dir():
        step = f"Preparing Whisper {name}"
        progress(step, 0, None)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            original = _download(size, Path(scratch, "hub"), progress) if size in SIZES else given
            _convert(original, Path(scratch, "converted"))
            if not folder.is_dir():
                Path(scratch, "converted").rename(folder)
        progress(step, 1, 1)
    return folder


def _download(size: str, folder: Path, progress: Progress) -> Path:
    folder.mkdir()
    for file in FILES:
        source = Hub(f"openai/whisper-{size}", file, SIZES[size]["revision"])
        model = Model(f"Whisper {size}", source, "Apache-2.0", SIZES[size][file])
        try:
            download(model, folder / file, progress)
        except ModelError as error:
            raise ModelError(
                f"{error} Try again when online, or give a folder of its files as --whisper."
            ) from error
    return folder


def _convert(original: Path, target: Path) -> None:
    shape, decoding = (json.loads((original / file).read_bytes()) for file in FILES[:2])
    weights = load_file(original / "model.safetensors")
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _fill(spec, {name.removeprefix("model."): array for name, array in weights.items()})

    vocabulary = Tokenizer.from_file(str(original / "tokenizer.json")).get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)[: shape["vocab_size"]]
    tokens += [f"<|{n / 50:.2f}|>" for n in range(shape["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for file in COPIED:
        shutil.copyfile(original / file, target / file)


def _fill(spec: Any, weights: dict[str, Array]) -> None:
    def stacked(part: str, names: tuple[str, ...]) -> Array:
        # Attention's keys have no bias.
        return np.concatenate(
            [
                weights.get(f"{name}.{part}", np.zeros(len(weights[f"{name}.weight"])))
                for name in names
            ],
            dtype=np.float32,
        )

    def linear(layer: Any, *names: str) -> None:
        layer.weight, layer.bias = stacked("weight", names), stacked("bias", names)

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = stacked("weight", (name,)), stacked("bias", (name,))

    def attention(layer: Any, name: str, groups: tuple[str, ...]) -> None:
        """CTranslate2 stacks the projections that read the same input."""
        for target, group in zip(layer.linear, groups, strict=True):
            linear(target, *(f"{name}.{part}_proj" for part in group.split()))
        norm(layer.layer_norm, f"{name}_layer_norm")

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = stacked("weight", ("decoder.embed_tokens",))
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = stacked("weight", (f"{side}.embed_positions",))
        norm(half.layer_norm, f"{side}.layer_norm")
        for n, layer in enumerate(half.layer):
            name = f"{side}.layers.{n}"
            attention(layer.self_attention, f"{name}.self_attn", ("q k v", "out"))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q", "k v", "out"))
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
