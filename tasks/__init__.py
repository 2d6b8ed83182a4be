"""Prefect tasks: get the catalog, run each analysis, and publish."""

from quakerate._prefect_env import turn_telemetry_off

turn_telemetry_off()
