"""Captions: cut, timed, named and placed under a set of rules, then checked and written.

`layout.lay_out` shows the whole path.
"""
