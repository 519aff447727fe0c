"""Who speaks, from where heads point and where sound comes from."""
