"""Failures that are shown as one message, with no traceback. A message names the cause and the way out."""


class QuakerateError(Exception):
    """A foreseen failure that is not the user's mistake, such as an unreachable service."""

    exit_status = 1


class InputError(QuakerateError, ValueError):
    """A bad option or input."""

    exit_status = 2


class NotEnoughData(InputError):
    """The data cannot support one analysis. A report says so in its place and goes on."""

    def __init__(self, needs: str) -> None:
        """`needs` completes the sentence "This analysis needs ...", without the full stop."""
        super().__init__(needs)
        self.needs = needs

    def __str__(self) -> str:
        return f"This analysis needs {self.needs}."


def cause_of(error: Exception) -> str:
    """With its notes. An unforeseen error is named, since its text alone may say nothing."""
    text = str(error) if isinstance(error, QuakerateError) else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", ())])
