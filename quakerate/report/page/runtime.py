"""The script that draws the charts: Vega, Vega-Lite and Vega-Embed, as vl-convert bundles them."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from filelock import FileLock
from platformdirs import user_cache_path

from quakerate.atomic import write_atomically
from quakerate.errors import QuakerateError

BUNDLE_SECONDS = 120
_BUNDLE = (
    "import sys, vl_convert; "
    "sys.stdout.buffer.write(vl_convert.javascript_bundle('window.vegaEmbed = vegaEmbed;').encode())"
)


@cache
def chart_runtime() -> str:
    """Bundling takes a second and depends on vl-convert's version alone, so the result is kept."""
    kept = user_cache_path("quakerate", appauthor=False) / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_bytes().decode()

    # In a process of its own, since vl-convert never gives back the memory of its JavaScript engine.
    command = [sys.executable, "-P", "-c", _BUNDLE]
    try:
        script = subprocess.run(command, capture_output=True, check=True, timeout=BUNDLE_SECONDS).stdout
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = (error.stderr or b"").decode(errors="replace").strip().rpartition("\n")[2]
        cause = said or f"it was killed, or took over {BUNDLE_SECONDS} s"
        raise QuakerateError(
            f"vl-convert did not bundle the script that draws the charts: {cause}."
        ) from error
    # Keeping it is only for speed: a full disk, or another run that holds the lock, is no reason to wait.
    with suppress(OSError), FileLock(kept.with_suffix(".lock"), timeout=0):
        write_atomically(kept, script)
    return script.decode()
