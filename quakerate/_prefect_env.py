"""Settings that Prefect, Arrow and OpenBLAS read from the environment as they are imported."""

import os

TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
RUN_TUNING = {
    # Arrow's own allocator is slower to start, and holds on to what reading a large catalog has freed.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # Tasks already run side by side, on matrices too small to share out.
    "OPENBLAS_NUM_THREADS": "1",
}
# Keeps Prefect's logs, with their tracebacks, off the terminal. They still reach its server.
_QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


def turn_telemetry_off() -> None:
    """Every package that imports Prefect calls this first."""
    os.environ.update(TELEMETRY_OFF)


def tune_libraries() -> None:
    """Before NumPy or Arrow is imported, as checking the name of a place does."""
    for name, value in RUN_TUNING.items():
        os.environ.setdefault(name, value)


def tune_for_a_run() -> None:
    """For a process that does one run and ends. The user's own values stand."""
    tune_libraries()
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
