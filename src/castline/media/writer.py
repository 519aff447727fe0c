"""Writing a video from pictures and sound that castline made itself."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND
from castline.media.sound import SAMPLE_RATE
from castline.store.outputs import keeping_others

H264_OPTIONS = {"preset": "veryfast", "crf": "21"}


def write_video(path: Path, pictures: Iterable[Array], samples: Array) -> None:
    """RGB pictures, one a tick, with 16 kHz sound."""
    step = SAMPLE_RATE // TICKS_PER_SECOND
    with keeping_others(path) as scratch, av.open(str(scratch), "w") as file:
        video = file.add_stream("libx264", TICKS_PER_SECOND, H264_OPTIONS)
        audio = file.add_stream("aac", SAMPLE_RATE, layout="mono")
        for tick, pixels in enumerate(pictures):
            if tick == 0:
                video.height, video.width = pixels.shape[:2]
            file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            if len(block := samples[tick * step : (tick + 1) * step]):
                sound = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
                sound.sample_rate, sound.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
                sound.pts = tick * step
                file.mux(audio.encode(sound))
        file.mux(video.encode())
        file.mux(audio.encode())
