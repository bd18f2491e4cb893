"""Faults, as the server tells them apart."""


class Error(Exception):
    pass


class InputError(Error, ValueError):
    """The input is refused. The message names the place and the cause."""


class NotFound(Error, LookupError):
    pass


class Unauthorized(Error):
    """The server does not trust the token, or the client the server's certificate."""


class Forbidden(Unauthorized):
    """The token is valid, but does not allow this."""


class Conflict(Error):
    """The request is sound but cannot be met as things stand."""


class Unavailable(Error):
    """The server cannot be reached or is failing. Trying again may help."""


class Unsupported(InputError):
    """An option of another tuner's that crosstune does not honour. The message names it."""


class NoDevice(Error):
    """The kernel compiles, and this node has no device to run it on."""
