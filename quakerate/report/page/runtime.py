"""The script that draws the charts: Vega, Vega-Lite and Vega-Embed, as vl-convert bundles them."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from filelock import FileLock
from platformdirs import user_cache_path

from quakerate.atomic import write_atomically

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
    script = subprocess.run([sys.executable, "-P", "-c", _BUNDLE], capture_output=True, check=True).stdout
    with suppress(OSError), FileLock(kept.with_suffix(".lock")):
        write_atomically(kept, script)
    return script.decode()
