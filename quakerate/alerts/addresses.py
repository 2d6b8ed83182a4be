"""Sending a message through Apprise. Addresses hold secrets, so everything else knows them by a label.

Apprise and the libraries under it quote addresses in logs, warnings and exceptions. So each is tried in a
process of its own, whose output goes nowhere, and which can be ended if a service never finishes its answer.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from quakerate.errors import InputError, QuakerateError

VARIABLE = "QUAKERATE_NOTIFY"
SEND_SECONDS = 60.0

_NOT_UNDERSTOOD = 3
_SEND = f"""
import json, sys, apprise
address, title, body = json.load(sys.stdin)
sender = apprise.Apprise()
if not sender.add(address):
    sys.exit({_NOT_UNDERSTOOD})
sys.exit(not sender.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT))
"""


class Message(NamedTuple):
    title: str
    body: str


def labelled_addresses() -> dict[str, str]:
    """By labels such as "mailto 2": the second address of that scheme."""
    counts: Counter[str] = Counter()
    labelled = {}
    for address in dict.fromkeys(os.environ.get(VARIABLE, "").split()):
        scheme = match[1].lower() if (match := re.match(r"([A-Za-z0-9]{2,16})://", address)) else "unknown"
        counts[scheme] += 1
        labelled[f"{scheme} {counts[scheme]}"] = address
    return labelled


def deliver(messages: Mapping[str, Message]) -> dict[str, str]:
    """Send each label its message. Returns a sentence for each that failed."""
    addresses = labelled_addresses()
    with ThreadPoolExecutor(4) as pool:
        causes = pool.map(lambda label: _send(addresses[label], *messages[label]), messages)
    return {
        label: f"The address “{label}” in {VARIABLE} {cause}."
        for label, cause in zip(messages, causes, strict=True)
        if cause
    }


def send_trial(say: Callable[[str], None]) -> None:
    if not (labels := list(labelled_addresses())):
        raise InputError(f"{VARIABLE} holds no address. Set it to Apprise addresses, separated by spaces.")
    trial = Message("A trial from quakerate", "This is only a test: alerts of earthquakes will arrive here.")
    problems = deliver(dict.fromkeys(labels, trial))
    for label in labels:
        if label not in problems:
            say(f"Sent a trial to the address “{label}”.")
    if problems:
        raise QuakerateError(" ".join(problems.values()))


def _send(address: str, title: str, body: str) -> str | None:
    try:
        status = subprocess.run(
            [sys.executable, "-P", "-c", _SEND],
            input=json.dumps([address, title, body]).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=SEND_SECONDS,
        ).returncode
    except subprocess.TimeoutExpired:
        return f"did not answer within {SEND_SECONDS:g} s"
    if status == _NOT_UNDERSTOOD:
        return "is not one that Apprise understands"
    return "could not be reached, or refused the message" if status else None
