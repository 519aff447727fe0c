"""Acting out the script: the demo's video, its cast, its subtitles and its true turns."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from castline.columns import Array
from castline.demo import assets
from castline.demo.actors import PIXELS, Puppet, Voice
from castline.evidence import TICKS_PER_SECOND
from castline.export.captions.subtitles import subrip_block
from castline.export.rttm import rttm_lines
from castline.media.photos import read_photo
from castline.media.sound import SAMPLE_RATE
from castline.media.writer import write_video
from castline.models.choose import choose_models
from castline.models.download import fetch
from castline.progress import Progress, silent
from castline.result import Person, Turn
from castline.settings import Settings
from castline.store.outputs import write_output

PORTRAITS = {"Astronaut": assets.ASTRONAUT, "Admiral": assets.ADMIRAL}
VOICES = {"Astronaut": assets.LJSPEECH, "Admiral": assets.CORI, "Narrator": assets.JOHN}
WIDTH, HEIGHT, BACKDROP = 1280, 720, (28, 32, 44)
PAUSE_SECONDS = 0.3
# The loudness at which a mouth is fully open.
FULL_VOICE = 0.14
NOTICE = "Synthetic video: public-domain portraits, computer voices"
NOTICE_COLOUR = (170, 176, 190)
STEP = "Making the demo video"


def make_demo(
    folder: Path, models: Path | None = None, progress: Progress = silent
) -> tuple[Path, Path]:
    """The video and the cast. Beside the video go `demo.srt` and the truth, `demo.rttm`."""
    script = tomllib.loads((files("castline.demo") / "script.toml").read_text("utf-8"))["line"]
    settings = Settings(models=models, model_set="light")
    choices = choose_models(settings, progress, roles=["face finder", "head pose"])
    voices = {
        name: Voice(*(fetch(file, progress) for file in pair)) for name, pair in VOICES.items()
    }
    puppets = {}
    for name, portrait in PORTRAITS.items():
        photo = read_photo(fetch(portrait, progress))
        puppets[name] = Puppet(photo, choices)
        (folder / "cast" / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(photo).save(folder / "cast" / name / "portrait.jpg")

    sounds, turns, seconds = [], [], 0.0
    pause, step = round(PAUSE_SECONDS * SAMPLE_RATE), SAMPLE_RATE // TICKS_PER_SECOND
    for done, line in enumerate(script):
        progress(STEP, done, 2 * len(script))
        speech = voices[line["speaker"]].say(line["phonemes"])
        sounds.append(np.pad(speech, (pause, pause + -(len(speech) + 2 * pause) % step)))
        start = seconds + PAUSE_SECONDS
        turns.append(Turn(start, start + len(speech) / SAMPLE_RATE, Person(line["speaker"])))
        seconds += len(sounds[-1]) / SAMPLE_RATE

    def pictures() -> Iterator[Array]:
        tick = 0
        for done, (line, sound) in enumerate(zip(script, sounds, strict=True), len(script) + 1):
            for loudness in sound.reshape(-1, step).std(axis=1):
                mouths = dict.fromkeys(line["shot"], 0.0)
                if line["speaker"] in mouths:
                    mouths[line["speaker"]] = min(loudness / FULL_VOICE, 1)
                now, tick = tick / TICKS_PER_SECOND, tick + 1
                yield _stage([puppets[name].pose(m, now + len(name)) for name, m in mouths.items()])
            progress(STEP, done, 2 * len(script))

    write_video(folder / "demo.mp4", pictures(), np.concatenate(sounds))
    write_output(folder / "demo.rttm", rttm_lines("demo", turns))
    captions = (
        subrip_block(n, turn.start, turn.end, line["words"])
        for n, (line, turn) in enumerate(zip(script, turns, strict=True), 1)
    )
    write_output(folder / "demo.srt", "".join(captions))
    return folder / "demo.mp4", folder / "cast"


@cache
def _backdrop() -> Array:
    image = Image.new("RGB", (WIDTH, HEIGHT), BACKDROP)
    ImageDraw.Draw(image).text((24, 40), NOTICE, NOTICE_COLOUR, anchor="ls", font_size=22)
    return np.asarray(image)


def _stage(portraits: list[Array]) -> Array:
    picture = _backdrop().copy()
    gap, top = (WIDTH - PIXELS * len(portraits)) // (len(portraits) + 1), (HEIGHT - PIXELS) // 2
    for seat, portrait in enumerate(portraits):
        left = gap + seat * (gap + PIXELS)
        picture[top : top + PIXELS, left : left + PIXELS] = portrait
    return picture
