"""Importing this raises an error that says why."""

from ..errors import Unsupported

raise Unsupported("energy: crosstune never sets a device's clocks, so it has no model of them")
