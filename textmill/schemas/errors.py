"""The ways a command ends badly, each with its exit code."""


class TextmillError(Exception):
    """A fault of textmill's own. Every message is written for the user."""

    exit_code = 1


class InputError(TextmillError):
    """Bad input or settings. The message gives the cause, the place and what to do."""

    exit_code = 2


class TooLargeError(InputError):
    """Input past a stated limit."""


class DamagedError(InputError):
    """A stored file is not as it was written."""


class RejectedError(TextmillError):
    """Today's data or settings may not replace the served model."""

    exit_code = 3


class BusyError(TextmillError):
    """Another run holds the workspace."""

    exit_code = 4
