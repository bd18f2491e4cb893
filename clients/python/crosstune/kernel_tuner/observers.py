"""Importing this raises an error that says what to use instead."""

from ..errors import Unsupported

raise Unsupported(
    "observers: variants run in another process, where no observer is called. For energy, give "
    'crosstune.tune objective="energy"; for counters, run `crosstune profile`'
)
