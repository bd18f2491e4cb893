"""Turns sources, arrays and Python functions into an ordinary kernel folder."""
