"""The result as JSON."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from castline.export.figures import Stretch, figures
from castline.result import Result

FORMAT = 1


def write_json(result: Result, file: TextIO) -> None:
    source, found = result.source, figures(result)
    document = {
        "format": FORMAT,
        "video": Path(source.path).name,
        "duration": round(source.duration, 3),
        "width": source.width,
        "height": source.height,
        "sound_offset": round(result.sound_offset, 3),
        "models": result.models,
        "notes": result.notes,
        "cuts": result.cuts.round(3).tolist(),
        "people": [
            vars(person)
            | {"talk_seconds": round(seconds, 2), "turns": turns}
            | {"screen_seconds": round(found.screen_seconds[person], 2)}
            for person, (seconds, turns) in result.talk().items()
        ],
        "names": list(map(asdict, result.names)),
        "screen_text": list(map(asdict, result.screen_text)),
        "turns": [vars(turn) | {"person": turn.person.name} for turn in result.turns],
        "captions": [
            vars(caption) | {"person": caption.person and caption.person.name}
            for caption in result.captions
        ],
        "words": [
            vars(word) | {"person": word.person and word.person.name} for word in result.words
        ],
        "scenes": list(map(_stretch, found.scenes)),
        "conversations": list(map(_stretch, found.conversations)),
        "answers": [
            {"by": by.name, "to": to.name, "count": count}
            for (by, to), count in found.answers.most_common()
        ],
        "interruptions": [
            {"time": cut.time, "by": cut.by.name, "of": cut.of.name} for cut in found.interruptions
        ],
    }
    file.write(json.dumps(document, ensure_ascii=False, indent=1))


def _stretch(stretch: Stretch) -> dict[str, object]:
    people = [person.name for person in stretch.people]
    return {"start": round(stretch.start, 3), "end": round(stretch.end, 3), "people": people}
