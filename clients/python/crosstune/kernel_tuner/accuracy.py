"""Importing this raises an error that says why."""

from ..errors import Unsupported

raise Unsupported(
    "accuracy: an array's type cannot depend on the settings; tune once for each precision"
)
