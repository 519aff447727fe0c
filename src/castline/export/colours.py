"""Each person's colour, the same in every caption, video and page."""

from castline.result import Result

# The BBC's order for captions (white, yellow, cyan, green) without white, which is kept for words
# that are nobody's; then more that read on black.
COLOURS = ("#ffe14d", "#5cdfff", "#74ee7f", "#ff9bd2", "#ffab57", "#c3a8ff", "#ff8a80", "#5ff0cf")
NOBODYS = "#ffffff"


def palette(result: Result) -> list[str]:
    """Each person's colour, by index, and last nobody's. Those who talk most never share one."""
    return [*(COLOURS[seat % len(COLOURS)] for seat in result.seating()), NOBODYS]


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue
