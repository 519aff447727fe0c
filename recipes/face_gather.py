"""Align labelled photos of faces for training the light face embedding.

    python recipes/face_gather.py CROPS FOLDER... [--models DIR]

Each FOLDER has a sub-folder of photos for each person. Writes one file to CROPS for each FOLDER.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

from castline.errors import InputError
from castline.media.photos import PHOTO_ENDINGS, read_photo
from castline.media.pictures import Picture
from castline.media.squares import warp
from castline.models.choose import choose_models
from castline.models.face_embeddings import SIDE, alignment
from castline.models.face_finders import YuNet
from castline.settings import Settings

STORED_PIXELS = 64
# A face fills these photos, so the finder needs few pixels.
ZOOM = 0.26


@cache
def finder(models: str | None) -> YuNet:
    settings = Settings(models=models, model_set="preferred")
    return YuNet(choose_models(settings, roles=["face finder"])["face finder"].path)


def align(photo: Path, arguments) -> np.ndarray | None:
    try:
        rgb = read_photo(photo)
    except InputError:
        return None
    # A margin helps the finder with a photo that is cropped to the face.
    rgb = np.pad(rgb, [[max(rgb.shape) // 8] * 2] * 2 + [[0, 0]], "edge")
    (found,) = finder(arguments.models)([Picture.from_rgb(0, rgb)], ZOOM)
    if not len(found):
        return None
    middle = np.array(rgb.shape[1::-1]) / 2
    subject = np.linalg.norm(found.points.mean(axis=1) - middle, axis=1).argmin()
    return warp(rgb, alignment(found.points[subject]) * STORED_PIXELS / SIDE, STORED_PIXELS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--models")
    parser.add_argument("--most", type=int, default=40, help="the most photos taken of one person")
    arguments = parser.parse_args()
    arguments.crops.mkdir(parents=True, exist_ok=True)
    for folder in arguments.folders:
        jobs = []
        for number, person in enumerate(sorted(folder.iterdir())):
            photos = [p for p in sorted(person.rglob("*")) if p.suffix.lower() in PHOTO_ENDINGS]
            jobs += [(number, photo) for photo in photos[: arguments.most]]
        people, photos = zip(*jobs, strict=True)
        with ProcessPoolExecutor() as pool:
            faces = list(pool.map(partial(align, arguments=arguments), photos, chunksize=256))
        kept = [n for n, face in enumerate(faces) if face is not None]
        arrays = {"faces": np.array([faces[n] for n in kept]), "people": np.array(people)[kept]}
        np.savez(arguments.crops / f"{folder.name}.npz", **arrays)
        print(f"{folder.name}: {len(kept)} faces of {len(set(arrays['people']))} people")


if __name__ == "__main__":
    main()
