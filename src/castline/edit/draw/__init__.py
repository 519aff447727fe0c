"""Drawing on frames: the picture, captions, names and boxes."""
