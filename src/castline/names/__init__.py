"""Names with no cast: read off the screen, heard in the words, and given to people."""
