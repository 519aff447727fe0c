"""What a command shows: results on standard output; progress, notices and errors on the other."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from castline.progress import Progress


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up on each call: a progress bar swaps the stream while it is drawn.
        print(record.getMessage(), file=sys.stderr)


def show_notices() -> None:
    logging.getLogger("castline").handlers = [_Notices()]


def show_error(message: str) -> None:
    print(f"castline: {message}", file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A progress hook that draws a bar, with the time left, for each step."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as display:

        def report(step: str, done: float, total: float | None) -> None:
            if step not in tasks:
                tasks[step] = display.add_task(step, total=total)
            display.update(tasks[step], completed=done, total=total, visible=done != total)

        yield report


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Cells are shown as typed, never read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(Text(title))
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 400).print(table)
