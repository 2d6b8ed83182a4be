"""Taking turns at a file or folder, with no wait that lasts for ever."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from quakerate.errors import QuakerateError

log = logging.getLogger("quakerate.progress")


@contextmanager
def locked(lock_file: Path, *, guards: Path, seconds: float) -> Iterator[None]:
    """The system frees the lock of a process that is killed, so only a live run can be in the way."""
    lock = FileLock(lock_file)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info(f"Waiting for another run to finish with {guards}")
            lock.acquire(timeout=seconds)
    except Timeout as error:
        raise QuakerateError(
            f"Another run still holds the lock on {guards} after {seconds:g} s. "
            "Try again when it has finished, or stop it if it hangs."
        ) from error
    try:
        yield
    finally:
        lock.release()
