"""Making videos: reframing, burnt-in captions, clips, multicam, and timelines for editors.

Each job plans a `timeline.Timeline`, and `write` turns that into a video or an editor's file.
"""
