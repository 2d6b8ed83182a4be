"""What the commands print: a progress bar on a terminal, plain lines in a log."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

progress = logging.getLogger("quakerate.progress")


def printable(text: str) -> str:
    """Messages quote files and services, whose control characters must not reach the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(line: str) -> None:
    print(printable(line), flush=True)


class _Handler(logging.Handler):
    def __init__(self, show: Callable[[str, float, float | None], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(printable(record.getMessage()), getattr(record, "done", 0), getattr(record, "total", None))


@contextmanager
def showing_progress() -> Iterator[None]:
    with ExitStack() as stack:
        handler = _Handler(stack.enter_context(_bar()) if sys.stderr.isatty() else _plain_line)
        progress.setLevel(logging.INFO)
        progress.propagate = False
        progress.addHandler(handler)
        stack.callback(progress.removeHandler, handler)
        yield


def _plain_line(text: str, done: float, total: float | None) -> None:
    # A log that is closed or full must not cost the run.
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


@contextmanager
def _bar() -> Iterator[Callable[[str, float, float | None], None]]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskProgressColumn, TextColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TaskProgressColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        shown = [bar.add_task("Starting", total=None)]

        def show(text: str, done: float, total: float | None) -> None:
            bar.remove_task(shown.pop())
            shown.append(bar.add_task(text, completed=int(done), total=total))

        yield show
