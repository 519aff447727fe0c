"""Measure `castline batch`: its links on real footage, its overhead, and how it scales.

    python benchmarks/batch.py links SHARED WORK [--models DIR]
    python benchmarks/batch.py brief SHARED WORK [--models DIR]
    python benchmarks/batch.py overhead WORK [--models DIR]
    python benchmarks/batch.py scale WORK [--videos N]

`links` cuts SHARED/data/drama/drama-dev into eight videos, adds two clips each of twelve talking
heads and one of twelve more, and scores every linked pair against the truth. `overhead` then runs
the eight cuts by `castline batch` and by `analyze` in a loop, and compares their CPU time.
`brief` scores links among two three-second clips of each of the talking heads.
`scale` times a batch with nothing to analyse, and a rename, over made-up analyses.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

import castline
from castline.batch import matching
from castline.batch.links import appearances, find_links, read_profiles
from castline.batch.run import analyze_archive
from castline.tables.rttm import read_rttm

# Key frames of drama-dev, so that it can be cut without encoding.
CUTS = (0, 31.734, 63.634, 94.1, 126.867, 158.667, 190.834, 223.567, 252)
HEAD_SECONDS, BRIEF_SECONDS, CROWD = 6, 3, 50_000
KINDS = ("voice", "face")


def cut(video: Path, start: float, seconds: float, out: Path, how=("-c", "copy")) -> None:
    if not out.exists():
        times = ["-ss", str(start), "-t", str(seconds)]
        subprocess.run(["ffmpeg", "-v", "error", *times, "-i", video, *how, out], check=True)


def make_brief(data: Path, work: Path) -> None:
    (work / "heads").mkdir(parents=True, exist_ok=True)
    for person in sorted(data.glob("heads/[fm]*")):
        clips = sorted(person.glob("*.mp4"), key=lambda clip: -clip.stat().st_size)
        for n, part in enumerate([(clips[0], 0), (clips[1], 0) if clips[1:] else (clips[0], 4)]):
            out = work / f"heads/{person.name}-{n}.mp4"
            cut(*part, BRIEF_SECONDS, out, ("-preset", "ultrafast", "-crf", "18"))


def make_archive(data: Path, work: Path) -> None:
    for part in ("drama", "heads"):
        (work / part).mkdir(parents=True, exist_ok=True)
    for n, (start, end) in enumerate(pairwise(CUTS)):
        cut(data / "drama/drama-dev.mp4", start, end - start, work / f"drama/{n}.mp4")
    for person in sorted(data.glob("heads/m*")) + sorted(data.glob("heads/f*"))[:12]:
        clips = sorted(person.glob("*.mp4"), key=lambda clip: -clip.stat().st_size)
        for n, clip in enumerate(clips[: 2 if person.name[0] == "m" else 1]):
            cut(clip, 0, HEAD_SECONDS, work / f"heads/{person.name}-{n}.mp4")


def true_name(one, truth) -> str:
    """Who has most of the person's speech."""
    stem = one.analysis.name.split(".")[0]
    if not stem.isdigit():
        return stem.split("-")[0]
    start, end, seconds = truth.start - CUTS[int(stem)], truth.end - CUTS[int(stem)], Counter()
    for turn in castline.load(one.analysis).turns:
        if turn.person.name == one.name:
            shared = (np.minimum(end, turn.end) - np.maximum(start, turn.start)).clip(0)
            for name, amount in zip(truth.name, shared, strict=True):
                seconds[str(name)] += amount
    return max(seconds, key=seconds.get)


def links(shared: Path, work: Path, models: dict, make=make_archive) -> None:
    make(shared / "data", work)
    archive = analyze_archive(work, output=work / f".{models['model_set']}", **models)
    (truth,) = read_rttm(shared / "data/drama/drama-dev.rttm").values()
    profiles = read_profiles([report.analysis for report in archive.reports])
    people = {a: true_name(a, truth) for item in profiles.items() for a in appearances(*item)}
    print(f"{len(people)} people in {len(profiles)} videos")
    score(archive.links, people)
    print(f"Under the bar of an archive of {CROWD} people:")
    matching.THRESHOLD += matching.CROWD_SLOPE * np.log(CROWD / len(people))
    score(find_links(profiles), people)


def score(found, people) -> None:
    linked = {frozenset(pair) for link in found for pair in combinations(link, 2)}
    counts = Counter()
    for a, b in combinations(people, 2):
        if a.analysis != b.analysis:
            kind = a.analysis.parent.name if people[a] == people[b] else "different people"
            counts[kind, "pairs"] += 1
            counts[kind, "linked"] += frozenset((a, b)) in linked
    for kind in ("drama", "heads", "different people"):
        print(f"{kind}: {counts[kind, 'linked']} of {counts[kind, 'pairs']} pairs linked")
    for link in found:
        if link[0].analysis.parent.name == "drama":
            print("  ", ", ".join(people[one] for one in link))


def cpu_seconds(*command) -> float:
    before = sum(os.times()[2:4])
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def overhead(work: Path, models: dict) -> None:
    """Both sides find the evidence ready, so the difference is not lost in perception's noise."""
    ready, options = work / f".{models['model_set']}/drama", ["--model-set", models["model_set"]]
    options += ["--models", models["models"]] if models["models"] else []
    out, videos = work / ".overhead", sorted(map(str, (work / "drama").glob("*.mp4")))
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(ready, out)
    for receipt in out.glob("*/batch.json"):
        receipt.write_text("{}")
    loop = (
        "import castline, json, os, sys\nvideos, out, models = json.loads(sys.argv[1])\n"
        "for v in videos: castline.analyze(v, output=f'{out}/{os.path.basename(v)}.castline', "
        "**models)"
    )
    alone = cpu_seconds("-c", loop, json.dumps([videos, out, models], default=str))
    batch = ("-m", "castline", "batch", work / "drama", "-o", out, "--workers", 1, *options)
    print(f"analyze in a loop: {alone:.2f} CPU-s for {len(videos)} videos")
    print(f"batch: {cpu_seconds(*batch):.2f} CPU-s; again, all skipped: {cpu_seconds(*batch):.2f}")


def scale(work: Path, videos: int) -> None:
    """Made-up embeddings show the cost, and nothing about accuracy."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import made_up

    from castline.batch.job import Job, Recipe
    from castline.batch.naming import carry_names, link_archive
    from castline.batch.profiles import speakers_of
    from castline.models.choose import choose_models
    from castline.store.folder import Folder
    from castline.store.layout import PROFILES, RECEIPT
    from castline.store.records import save_arrays, save_document

    def timed(what: str, step):
        start = time.process_time()
        value = step()
        print(f"{what}: {time.process_time() - start:.2f} CPU-s", flush=True)
        return value

    shutil.rmtree(work, ignore_errors=True)
    settings, hour = castline.Settings(model_set="light"), made_up.evidence(made_up.series(1))
    for name in ("a", "b"):
        folder = Folder(work / "hours" / f"{name}.castline")
        made_up.analysis(folder.path, hour)
    profiles = timed("Profiles of a one-hour analysis", lambda: speakers_of(folder.path))
    link_archive(work / "hours", sorted((work / "hours").iterdir()))
    castline.load(folder.path).rename("Speaker 1", "Ada")
    speakers_of(folder.path)
    assert timed("Carrying a name into one", lambda: carry_names(folder.path))

    rng, recipe, root = np.random.default_rng(0), Recipe(settings), work / "many"
    digest, ten, truth = recipe.digest(choose_models(settings)), profiles.people[:10], {}
    pooled = profiles.profiles[:10]
    for n in range(videos):
        names = [f"Regular {k}" for k in rng.choice(videos // 10 + 3, 3, replace=False)]
        names += ["Host", *(f"Guest {n} {k}" for k in range(6))]
        embeddings = {k: np.array([made_up.sample(k, m, rng, 0.45) for m in names]) for k in KINDS}
        job = Job(root / f"{n}.mp4", None, root / f"{n}.mp4.castline", recipe, digest, ())
        save_arrays(
            job.analysis / PROFILES,
            replace(profiles, people=ten, profiles=replace(pooled, **embeddings)),
        )
        job.video.touch()
        for file in folder.path.iterdir():
            if file.name != PROFILES and file.suffix != ".jsonl":
                (job.analysis / file.name).hardlink_to(file)
        save_document(job.analysis / RECEIPT, job.receipt())
        truth |= {
            (job.analysis, k): name
            for k, name in zip([one.name for one in ten], names, strict=True)
        }
    archive = timed(
        f"A batch of {videos} finished videos", lambda: analyze_archive(root, model_set="light")
    )
    groups = [Counter(truth[one.analysis, one.name] for one in link) for link in archive.links]
    found = sum(n * (n - 1) for group in groups for n in group.values())
    whole = sum(n * (n - 1) for n in Counter(truth.values()).values())
    print(f"{found / whole:.1%} of pairs linked; {sum(len(g) > 1 for g in groups)} mixed links")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("links", "brief", "overhead", "scale"))
    parser.add_argument("folders", type=lambda text: Path(text).resolve(), nargs="+")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--videos", type=int, default=1000)
    args = parser.parse_args()
    chosen = {"models": args.models, "model_set": "preferred" if args.models else "light"}
    if args.what == "scale":
        scale(*args.folders, args.videos)
    elif args.what == "brief":
        links(*args.folders, chosen, make_brief)
    else:
        {"links": links, "overhead": overhead}[args.what](*args.folders, chosen)
