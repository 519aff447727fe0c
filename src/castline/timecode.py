"""Seconds as people read them, and as exports write them."""

import re

from castline.errors import InputError


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def stamp(seconds: float, digits: int = 3, point: str = ".", hour_digits: int = 2) -> str:
    """Such as 01:02:03.450."""
    whole, fraction = divmod(round(max(seconds, 0) * 10**digits), 10**digits)
    clock = f"{whole // 3600:0{hour_digits}}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{clock}{point}{fraction:0{digits}}" if digits else clock


def clock_seconds(text: str) -> float:
    """The seconds of a time such as 1:02:03.5 or 2:03."""
    fields = reversed(text.replace(",", ".").split(":"))
    return sum(float(field) * 60.0**place for place, field in enumerate(fields))


def parse_seconds(text: str) -> float:
    """A time that a user typed."""
    if not re.fullmatch(r"(\d{1,6}:){0,2}(\d{1,6}([.,]\d*)?|\.\d+)", text.strip()):
        raise InputError(f"{text} is no time. Give seconds such as 83.5, or 1:23.5.")
    return clock_seconds(text)
