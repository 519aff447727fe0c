"""Reproductions of the two papers. The decision sees only the hints that they give."""
