"""AVA-ActiveSpeaker's tables: supplied boxes in, predictions out."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.store.outputs import output
from castline.tables.cells import Table
from castline.tables.delimited import read_table
from castline.tables.labels import choose_recording
from castline.tables.turns import is_turn_table

TIME, BOX = "frame_timestamp", tuple(f"entity_box_{side}" for side in ("x1", "y1", "x2", "y2"))
COLUMNS = ("video_id", TIME, *BOX, "label", "entity_id", "score")
SPEAKING = "SPEAKING_AUDIBLE"
LABELS = {
    SPEAKING: True,
    "SPEAKING_AND_AUDIBLE": True,
    "SPEAKING_NOT_AUDIBLE": False,
    "SPEAKING_BUT_NOT_AUDIBLE": False,
    "NOT_SPEAKING": False,
}


@dataclass(frozen=True, eq=False)
class Boxes:
    """One video's rows of a table."""

    video: str
    table: Table
    time: Array
    box: Array
    speaking: Array | None
    """The labels; None where the table has none."""


def holds_boxes(path: Path) -> bool:
    """Whether a truth is a table of boxes, and not of turns."""
    tabular = path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    return tabular and not is_turn_table(path)


def read_boxes(path: Path, recording: str | None, video: str) -> Boxes:
    table = read_table(path, COLUMNS, headerless=COLUMNS)
    table.require("video_id", TIME, *BOX, "entity_id")
    if not len(table):
        raise InputError(f"{path} has no boxes. Check that it is the file you meant.")
    videos = table.cells["video_id"]
    chosen = choose_recording(set(videos.tolist()), recording, video, path)
    table = table[videos == chosen]
    time, box = table.seconds(TIME), table.boxes(BOX)
    table.refuse("entity_id", table.cells["entity_id"] == "", "Give each face track an id.")
    entity = np.unique(table.labels("entity_id"), return_inverse=True)[1]
    order, twice = np.lexsort((time, entity)), np.zeros(len(table), bool)
    twice[order[1:]] = (np.diff(entity[order]) == 0) & (np.diff(time[order]) == 0)
    table.refuse("entity_id", twice, "It already has a box at that time. Remove one.")
    return Boxes(chosen, table, time, box, _labels(table))


def write_predictions(path: Path, boxes: Boxes, scores: Array) -> None:
    """The scorer matches rows by time and id, so these keep the supplied spelling.

    The official scorer reads no header and its forks need one, so the user's own table decides.
    """
    cells, numbers = boxes.table.cells, zip((TIME, *BOX), (boxes.time, *boxes.box.T), strict=True)
    columns = [
        _quoted(cells["video_id"].tolist()),
        *(_as_supplied(cells[name].tolist(), values) for name, values in numbers),
        [SPEAKING] * len(scores),
        _quoted(cells["entity_id"].tolist()),
        [f"{score:.9g}\n" for score in scores.tolist()],
    ]
    with output(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write((",".join(COLUMNS) + "\n") * boxes.table.has_header)
        file.writelines(map(",".join, zip(*columns, strict=True)))


def _labels(table: Table) -> Array | None:
    cells = table.cells["label"].tolist() if "label" in table else []
    meanings = {cell: LABELS.get(cell.upper().replace(" ", "_")) for cell in set(cells)}
    # Another system's predictions call every box speaking: those are no labels.
    if not any(meanings) or ("score" in table and all(meanings.values())):
        return None
    if unknown := [cells.index(cell) for cell, meaning in meanings.items() if meaning is None]:
        cure = f"Give {SPEAKING}, SPEAKING_NOT_AUDIBLE or NOT_SPEAKING."
        raise table.error("label", min(unknown), cure)
    return np.array([meanings[cell] for cell in cells])


def _as_supplied(cells: list[str], values: Array) -> list[str]:
    is_plain = re.fullmatch(r"[-+0-9.eE]*", "".join(cells))
    return cells if is_plain else list(map(str, values.tolist()))


def _quoted(cells: list[str]) -> list[str]:
    special = {c: '"' + c.replace('"', '""') + '"' for c in set(cells) if re.search(r'[,"\n\r]', c)}
    return [special.get(cell, cell) for cell in cells] if special else cells
