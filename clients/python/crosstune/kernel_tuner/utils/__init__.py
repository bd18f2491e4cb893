"""Helpers for particular kinds of kernel."""
