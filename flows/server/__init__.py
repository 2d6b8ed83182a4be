"""The Prefect server that flows report to. No other package touches Prefect's internals."""

from quakerate.flows.server.connection import connected

__all__ = ["connected"]
