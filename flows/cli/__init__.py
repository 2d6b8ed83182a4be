"""The command line, and all that it prints."""

from quakerate.flows.cli.commands import main

__all__ = ["main"]
