"""Run by castline 0.2.0, in a folder with the demo's files. It saves one of each kind of file."""

import json
import shutil
from pathlib import Path

import numpy as np
import torch
from castline.models.cast_model import Calibration, CastModel
from castline.train.model_file import write_model
from castline.train.network import Network

import castline
from castline import group
from castline.train import fit, matching

LIGHT = {"model_set": "light"}

if __name__ == "__main__":
    first = castline.analyze("archive/a.mp4", "cast", subtitles="demo.srt", **LIGHT)
    first.reword(first.captions[0], "Reworded by hand.")
    first.rename("Speaker 1", "Narrator")
    first.reassign(first.turns[-1], "Latecomer")
    first.undo()
    for copy in "bc":
        shutil.copy("archive/a.mp4", f"archive/{copy}.mp4")
        shutil.copytree(first.path, f"archive/{copy}.mp4.castline")
        next(Path(f"archive/{copy}.mp4.castline").glob("corrections-*")).unlink()
    castline.analyze("archive/b.mp4", **LIGHT)
    castline.analyze("archive/c.mp4", "cast", **LIGHT)
    Path("no-cast").mkdir()
    castline.forget_person("Admiral", "no-cast", ["archive/c.mp4.castline"])
    castline.analyze_archive("archive", **LIGHT)
    castline.load("archive/a.mp4.castline").save_to_cast("Narrator", "saved-cast")

    rng, generator = np.random.default_rng(0), torch.Generator().manual_seed(0)
    crops = rng.integers(0, 255, (10, 50, 40, 3), np.uint8)
    sounds, face_of = rng.normal(3, 2, (20, 75)).astype(np.float32), np.arange(20) % 10
    (network := Network(2, generator)).add_sound(sounds, generator)
    blocks = matching.pair_features(fit.Networks(network, network), crops, sounds, face_of)
    svm = matching._fit(blocks[matching.THIRD], np.arange(20) < 10)
    write_model(
        Path("cast.onnx"), ["a", "b"], network, svm, Calibration(0.5, 2), Calibration(0.4, 1)
    )

    rows = (
        f"{step / 5},{who},{rng.normal(30 * (step // 50 % 2), 3)},{int(step // 50 % 2 == n)}\n"
        for step in range(400)
        for n, who in enumerate("AB")
    )
    Path("heads.csv").write_text("time,person,yaw,speaking\n" + "".join(rows))
    (model := group.train(heads := group.read_group("heads.csv"), "nearest")).save("group.npz")

    analyses = {name: castline.load(f"archive/{name}.mp4.castline") for name in "abc"}
    expected = {
        name: {
            "turns": [(t.start, t.end, t.person.name, t.confidence) for t in analysis.turns],
            "captions": [(c.start, c.text, c.person and c.person.name) for c in analysis.captions],
            "faces": len(analysis.faces),
        }
        for name, analysis in analyses.items()
    }
    expected["heard"] = CastModel("cast.onnx").hear(np.ones((1, 75), np.float32)).tolist()
    expected["group"] = [(turn.start, turn.person.name) for turn in model.identify(heads)]
    Path("expected.json").write_text(json.dumps(expected))
