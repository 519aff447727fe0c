"""Format 1 to format 2. Files are migrated as they are read, and saved only when they change."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

FORMAT = 2
"""The version of every file that castline stores."""

Fields = dict[str, Any]

_RENAMED = {"sightings": "observations", "pieces": "segments", "print": "embedding"}
# Format 1 knew models by name. One from a user's folder keeps its file's name in place of a hash.
_HASHES = {
    "SFace": "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    "castline face embedding": "cfa8c10115c4acd29f9bae49eb897f6194260188800d8f3ec1849a0292186900",
    "CAM++": "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    "Resemblyzer": "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
}


def migrate_arrays(old: Fields) -> Fields:
    new = {".".join(_RENAMED.get(word, word) for word in key.split(".")): old[key] for key in old}
    if "frame_times" in new and "models.json" in new:
        models = _models(msgspec.json.decode(new["models.json"].item()))
        weights = {role: _HASHES.get(name, name) for role, name in models.items()}
        for key, value in (("models.json", models), ("weights.json", weights)):
            new[key] = np.array(msgspec.json.encode(value).decode())
    return new


def migrate_manifest(old: Fields) -> Fields:
    people = {person["name"]: person for person in old["people"]}
    given = old.get("given", [])
    inputs = {
        "evidence": old["files"]["evidence"],
        "cast": old["files"]["cast"],
        "settings": old["settings"],
        "corrections": old["corrections"],
        "given": given,
        "casts": [path for path in given if Path(path).is_dir()],
        "cast_model": next((path for path in given if path.endswith(".onnx")), ""),
        "recording": old["source"]["fingerprint"][:12],
    }
    return old | {
        "inputs": inputs,
        "faces_file": old["files"]["faces"],
        "models": _models(old["models"]),
        "turns": [turn | {"person": people[turn["person"]]} for turn in old["turns"]],
        "captions": [cue | {"person": people.get(cue["person"])} for cue in old["captions"]],
    }


def migrate_correction(old: Fields) -> Fields:
    """A forgetting was an ordinary correction, so new evidence brought the embeddings back."""
    if not old["summary"].startswith("Forgot who "):
        return old
    speech = [(claim["start"], claim["end"]) for claim in old["claims"]]
    return old | {"forgotten": {"speech": speech, "faces": [face["spot"] for face in old["faces"]]}}


def _models(old: dict[str, str]) -> dict[str, str]:
    return {
        role.replace(" print", " embedding"): name.replace(" print", " embedding")
        for role, name in old.items()
    }
