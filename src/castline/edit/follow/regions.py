"""What a crop must stay inside: the picture less its black bars, or a person's tile in a call."""

import numpy as np

from castline.columns import Array
from castline.edit.timeline import Rect, area

# Brightness, out of 255. A bar is dark and varies by less than FLAT along a line.
DARK, FLAT = 48, 3
# Along the edge of a tile or a bar, brightness steps by SHARP over this share of the length.
SHARP, BAR_SHARE, SEAM_SHARE = 6, 0.5, 0.72
# Compression smears an edge over a few pixels, which are left out too.
INSET = 2
# A slide is mostly exactly flat, or has many lines of text. With both signs, the people beside it
# may cover twice as much.
SLIDE_FLAT_SHARE, SLIDE_LINES = 0.6, 3
SLIDE_FACE_HEIGHT, SLIDE_FACES_AREA = 0.16, 0.018

Pixels = tuple[int, int, int, int]


def picture_region(gray: Array, faces: Array) -> Rect:
    """The picture less its bars. `faces` are boxes that it must keep; all are in fractions."""
    height, width = gray.shape
    scale = np.array([width, height] * 2)
    return _fractions(_trimmed(gray, (0, 0, width, height), faces * scale), scale)


def face_regions(gray: Array, faces: Array) -> list[Rect]:
    """Each face's tile, or else the picture less its bars."""
    height, width = gray.shape
    scale = np.array([width, height] * 2)
    # A face's box may reach a little over the edge of its tile.
    boxes, regions = (0.8 * faces + 0.2 * np.roll(faces, 2, axis=1)) * scale, {}
    waiting = [((0, 0, width, height), np.arange(len(faces)))]
    while waiting:
        region, inside = waiting.pop()
        x1, y1, x2, y2 = region = _trimmed(gray, region, boxes[inside])
        part = gray[y1:y2, x1:x2]
        down = _seam(part, boxes[inside][:, 1::2] - y1)
        across = _seam(part.T, boxes[inside][:, 0::2] - x1)
        if max(down, across)[0] < SEAM_SHARE:
            regions.update(dict.fromkeys(inside.tolist(), _fractions(region, scale)))
        elif down > across:
            y, first = y1 + down[1], boxes[inside, 3] <= y1 + down[1]
            waiting += [((x1, y1, x2, y - INSET), inside[first])]
            waiting += [((x1, y + INSET, x2, y2), inside[~first])]
        else:
            x, first = x1 + across[1], boxes[inside, 2] <= x1 + across[1]
            waiting += [((x1, y1, x - INSET, y2), inside[first])]
            waiting += [((x + INSET, y1, x2, y2), inside[~first])]
    return [regions[n] for n in range(len(faces))]


def is_slide(gray: Array, region: Rect, faces: Array, text_lines: int) -> bool:
    """Whether the picture is a slide or a shared screen, with any people small beside it."""
    tallest, covered = (faces[:, 3] - faces[:, 1]).max(initial=0), area(faces).sum()
    x1, y1, x2, y2 = (np.array(region) * (gray.shape[::-1] * 2)).astype(int)
    part = gray[y1:y2:4, x1:x2:4]
    flat = (part[1:, 1:] == part[:-1, 1:]) & (part[1:, 1:] == part[1:, :-1])
    # In a call, each face has a line of text too: its name.
    signs = int(flat.mean() > SLIDE_FLAT_SHARE) + int(text_lines > SLIDE_LINES + len(faces))
    is_small = tallest <= SLIDE_FACE_HEIGHT and covered <= SLIDE_FACES_AREA
    return bool(signs == 2 and covered <= 2 * SLIDE_FACES_AREA) or bool(signs and is_small)


def _fractions(region: Pixels, scale: Array) -> Rect:
    x1, y1, x2, y2 = (region / scale).tolist()
    return x1, y1, x2, y2


def _trimmed(gray: Array, region: Pixels, faces: Array) -> Pixels:
    x1, y1, x2, y2 = region
    top, bottom = _bars(gray[y1:y2, x1:x2:4], faces[:, 1::2] - y1)
    y1, y2 = y1 + top, y2 - bottom
    left, right = _bars(gray[y1:y2:4, x1:x2].T, faces[:, 0::2] - x1)
    return x1 + left, y1, x2 - right, y2


def _bars(lines: Array, faces: Array) -> tuple[int, int]:
    """How many lines at each end are bars. A dark backdrop is none: it has no straight edge."""
    filled = np.flatnonzero(~_is_bar(lines))
    if len(filled) < len(lines) / 5:
        return 0, 0
    depths = [int(filled[0]), len(lines) - 1 - int(filled[-1])]
    middles = faces.mean(axis=1)
    room = [middles.min(initial=len(lines)), len(lines) - middles.max(initial=0)]
    found = []
    for side, depth, free in zip((lines, lines[::-1]), depths, room, strict=True):
        step = np.abs(side[depth + INSET : depth + INSET + 1].astype(int) - side[0])
        # In a dark scene only the twin bar at the other end shows where a bar ends.
        depth = depth if (step >= SHARP).mean() >= BAR_SHARE else min(depths)
        found.append(depth + max(INSET, len(lines) // 180) if 0 < depth <= free else 0)
    return found[0], found[1]


def _is_bar(lines: Array) -> Array:
    ordered, strays = np.sort(lines, axis=1, kind="stable"), lines.shape[1] // 30
    low, high = ordered[:, strays], ordered[:, -1 - strays]
    return np.asarray((high <= DARK) & (high - low <= FLAT))


def _seam(lines: Array, faces: Array) -> tuple[float, int]:
    """The sharpest straight edge between faces: the share of it that is sharp, and its line."""
    at = np.arange(3, len(lines) - 2)[:, None]
    between = (at >= faces[:, 1]).any(axis=1) & (at <= faces[:, 0]).any(axis=1)
    at = at[between & ((at >= faces[:, 1]) | (at <= faces[:, 0])).all(axis=1), 0]
    if not len(at):
        return 0.0, 0
    lines = lines[:, ::4].astype(np.int16)
    steps = np.abs(np.diff(lines, axis=0))
    # An edge in the room is soft and a little slanted. A seam lies between the same two lines.
    sharp = (steps[at - 1] >= SHARP) & (steps[at - 1] > steps[at - 3] + steps[at + 1])
    # The edge of a bar between two tiles may be soft, and in part as dark as the bar.
    beside_bar = _is_bar(lines[at - 3]) | _is_bar(lines[at + 2])
    contrasts = (np.abs(lines[at - 3] - lines[at + 2]) >= SHARP).mean(axis=1)
    shares = np.maximum(sharp.mean(axis=1), beside_bar * contrasts * SEAM_SHARE / BAR_SHARE)
    return float(shares.max()), int(at[shares.argmax()])
