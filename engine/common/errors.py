"""The error that users are meant to read."""

from pydantic import ValidationError


class LensError(ValueError):
    """The error for bad input. Its message is one line that names the cause.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> try:
        ...     load_dataset("blobs", classes=["unicorn"])
        ... except LensError as error:
        ...     "unicorn" in str(error)
        True
    """


class NoNetwork(LensError):
    """No download source could be reached, so the user should open a local copy instead."""


def describe(error: BaseException) -> str:
    """One line for the user, from any error that bad input or a bad disk can raise."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        reason = first["msg"].removeprefix("Value error, ")
        text = f"{place}: {reason}" if place else reason
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        text = str(error) or type(error).__name__
    return " ".join(text.splitlines())


USER_ERRORS = (LensError, ValidationError, OSError)
