"""Who is speaking in a video, where their face is, and what their name is.

castline does speaker diarization, active speaker detection and naming, on a CPU:

    analysis = castline.analyze("panel.mp4", cast="cast/")
    for turn in analysis.turns:
        print(turn.start, turn.end, turn.person.name)
    analysis.export("panel.vtt")

`analyze` and `load` give an `Analysis`, which holds the result, takes corrections and exports it.
`analyze_archive` and `find` work on many videos, `live` on a camera or a stream, and `evaluate`
scores a result against labels.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
