"""The errors that a user can cure. Each message is one line: the cause, then the cure."""

import sys


class CastlineError(Exception):
    """The base of every error that castline raises on purpose."""


class InputError(CastlineError):
    """A file, folder or option cannot be used."""


class NewerFormatError(InputError):
    """A stored file is in a later format. It is never taken for damage, nor written over."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} was made by a newer castline. Upgrade to open it.")


class ModelError(CastlineError):
    """A model cannot be had or loaded."""


class MissingExtraError(CastlineError):
    """A feature needs packages that the base install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra. Run: '
            f'"{sys.executable}" -m pip install "castline[{extra}]"'
        )


class DamagedError(InputError):
    def __init__(self, path: object) -> None:
        super().__init__(
            f"{path} is missing or damaged. Run `castline analyze` again to rebuild it."
        )


def explain(error: Exception) -> str:
    """Any error's line, with the system's refusals in the same form as castline's."""
    if not isinstance(error, OSError):
        return str(error)
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. Check the path, its rights and free space."
