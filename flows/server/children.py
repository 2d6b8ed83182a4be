"""Child processes that end with their parent, even when it is killed."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path


def start_child(
    module: str, *arguments: str, settings: Mapping[str, str], home: Path | None = None
) -> subprocess.Popen[str]:
    """Given a `home`, it gets none of the user's Prefect settings.

    Prefect reads those from the environment, from its home, and from files in the working folder.
    """
    inherited = dict(os.environ)
    if home:
        inherited = {name: value for name, value in inherited.items() if "PREFECT_" not in name.upper()}
        inherited["PREFECT_HOME"] = str(home)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=home,
        env={**inherited, **settings, "PYTHONIOENCODING": "utf-8:replace"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,  # so that it misses Ctrl-C, and its parent stops things in order
    )


def when_parent_ends(end: Callable[[], object]) -> None:
    """Call this after the imports: on Windows, loading NumPy hangs while a thread reads standard input."""
    # The pipe leaves standard input, for the sake of whatever is imported later still.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(pipe, 1)
        end()

    threading.Thread(target=watch, daemon=True).start()
