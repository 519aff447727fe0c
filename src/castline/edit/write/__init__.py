"""Writing a timeline: as a video, as XML for an editor, or as a cut list."""
