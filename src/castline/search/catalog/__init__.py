"""The catalogue of an archive: who appears and speaks in which video, and when."""
