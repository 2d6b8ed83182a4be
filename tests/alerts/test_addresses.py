"""Through Apprise itself."""

import logging

import pytest

from quakerate.alerts import addresses
from quakerate.alerts.addresses import Message, deliver, labelled_addresses, send_trial
from quakerate.errors import InputError, QuakerateError
from support.receivers import SECRET, mailbox, webhook

MARKUP = "<img src=x> [here](http://x.invalid) Cañón"


def test_a_message_arrives_as_text_over_http_and_smtp(monkeypatch):
    with webhook() as hook, mailbox() as box:
        monkeypatch.setenv("QUAKERATE_NOTIFY", f"{hook.address} {box.address}&format=html {hook.address}")
        assert deliver(dict.fromkeys(labelled_addresses(), Message(MARKUP, MARKUP))) == {}
    ((posted,), (mail,)) = hook.messages, box.messages
    assert posted["title"] == posted["message"] == mail["Subject"] == MARKUP
    html = mail.get_body(("html",)).get_content()
    assert "&lt;img" in html
    assert "<img" not in html


def test_failures_name_no_address(monkeypatch, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    with webhook() as hook, pytest.raises(QuakerateError) as failure:
        hook.status = 404
        monkeypatch.setenv("QUAKERATE_NOTIFY", f"{hook.address} {SECRET}")
        send_trial(print)
    assert str(failure.value) == (
        "The address “json 1” in QUAKERATE_NOTIFY could not be reached, or refused the message. "
        "The address “unknown 1” in QUAKERATE_NOTIFY is not one that Apprise understands."
    )
    assert (capfd.readouterr(), caplog.text) == (("", ""), "")


def test_a_service_that_does_not_answer_is_given_up(monkeypatch):
    monkeypatch.setattr(addresses, "SEND_SECONDS", 0.3)
    with webhook() as hook, pytest.raises(QuakerateError, match=r"did not answer within 0\.3 s"):
        hook.status = None
        monkeypatch.setenv("QUAKERATE_NOTIFY", hook.address)
        send_trial(print)


def test_a_trial_needs_an_address():
    with pytest.raises(InputError, match="QUAKERATE_NOTIFY holds no address"):
        send_trial(print)
