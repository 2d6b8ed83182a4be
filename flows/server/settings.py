"""Prefect reads its settings as it is imported, and a fault in any of them would end in a traceback."""

import io
import logging
import os
import sys
import tomllib
from contextlib import redirect_stderr
from pathlib import Path

from quakerate.errors import QuakerateError


def require_readable_settings() -> None:
    """Quick, since it does not import Prefect. Prefect's own errors do not say which file is at fault."""
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    try:
        folder = Path.cwd()
        files = [Path(name) for name in (".env", "prefect.toml", "pyproject.toml") if Path(name).is_file()]
    except OSError as error:
        raise QuakerateError(
            f"The working folder cannot be used: {error.strerror}. Run quakerate from another folder."
        ) from error
    for path in files:
        try:
            text = path.read_text("utf-8")
            if path.suffix == ".toml":
                tomllib.loads(text)
        except (OSError, ValueError) as error:
            raise QuakerateError(
                f"Prefect looks for settings in {folder / path}, and cannot read it: {error}. "
                "Mend it, or run quakerate from another folder."
            ) from error
    try:
        (home / "profiles.toml").exists()
        if not os.environ.get("PREFECT_API_URL"):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise QuakerateError(
            f"Prefect cannot use its home, {home}: {error.strerror}. "
            "Set PREFECT_HOME to a new folder that you can write to."
        ) from error


def configured_url() -> str | None:
    """Of the user's own server, from the environment, a profile or a settings file. This imports Prefect."""
    # Prefect skips a line of .env that it cannot parse, and would say so hundreds of times.
    logging.getLogger("dotenv.main").setLevel(logging.ERROR)
    try:
        # Prefect prints a bad setting before it raises it.
        with redirect_stderr(io.StringIO()) as printed:
            import prefect  # noqa: F401
        from prefect.settings import get_current_settings

        url = get_current_settings().api.url
    except (OSError, ValueError, TypeError, AttributeError) as error:
        cause = " ".join(line.strip() for line in str(error).splitlines()[:3]).partition(" [type=")[0]
        raise QuakerateError(
            f"Prefect cannot load its settings: {cause}. Look in the PREFECT_ variables, your Prefect "
            "profile, and .env, prefect.toml and pyproject.toml in the working folder."
        ) from error
    sys.stderr.write(printed.getvalue())
    return url
