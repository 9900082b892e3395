"""The one kind of error that users see without a traceback."""


class InputError(ValueError):
    """Something the user can put right. The message names the file or setting, the cause and the fix."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
