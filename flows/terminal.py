"""The logger whose lines the commands show as progress."""

import logging

progress = logging.getLogger("quakerate.progress")
