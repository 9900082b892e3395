"""The one kind of error that users see without a traceback."""


class InputError(ValueError):
    """Something the user can put right. The message names the file or setting, the cause and the fix."""


class Unreachable(InputError):
    """A source that refuses or does not answer, which is no fault of the case that was being read."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
