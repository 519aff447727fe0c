from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest

from castline.media.pictures import read_pictures
from castline.media.sound import load_sound


@pytest.fixture(scope="session")
def excerpt(demo):
    """Write a part of the demo again, as some other camera or editor might have saved it."""

    @cache
    def pictures():
        return [picture.pixels(640, 360) for picture in read_pictures(demo / "demo.mp4")]

    def write(
        path,
        start,
        end,
        picture=True,
        gains=(1,),
        rate=25,
        first_timestamp=0,
        sound_starts=0,
        sound_lags=0,
        turned=False,
        lying=0,
        pixel_format="yuv420p",
        squeeze=1,
        codec="aac",
        x264=None,
        muxer=None,
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(str(path), "w", options=muxer or {}) as file:
            packets = []
            if picture:
                video = file.add_stream("libx264", 25, {"preset": "ultrafast"} | (x264 or {}))
                video.width, video.height = (
                    (360, 640) if turned or lying % 2 else (640 // squeeze, 360)
                )
                video.pix_fmt, video.codec_context.time_base = pixel_format, Fraction(1, 1000)
                video.codec_context.sample_aspect_ratio = Fraction(squeeze)
                if turned:
                    video.set_display_rotation(90)
                steps = np.resize(1 / np.array(rate), 5000)
                times = np.cumsum(steps) - steps[0]
                for time in times[times < end - start - 1e-6]:
                    pixels = np.rot90(pictures()[round((start + time) * 25)], lying - turned)
                    frame = av.VideoFrame.from_ndarray(pixels.copy(), format="rgb24")
                    frame.pts, frame.time_base = (
                        round((first_timestamp + time) * 1000),
                        Fraction(1, 1000),
                    )
                    packets.append((video, frame, time))
            if gains:
                layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(gains)]
                audio = file.add_stream(
                    "pcm_s16le" if path.suffix == ".wav" else codec, 16000, layout=layout
                )
                samples = load_sound(
                    demo / "demo.mp4", start + sound_starts - sound_lags, end - sound_lags
                )
                for first in range(0, len(samples), 4000):
                    block = np.outer(gains, samples[first : first + 4000]).astype(np.float32)
                    frame = av.AudioFrame.from_ndarray(block, format="fltp", layout=layout)
                    time = sound_starts + first / 16000
                    frame.sample_rate, frame.time_base = 16000, Fraction(1, 16000)
                    frame.pts = round((first_timestamp + time) * 16000)
                    packets.append((audio, frame, time))
            for stream, frame, _ in sorted(packets, key=lambda packet: packet[2]):
                file.mux(stream.encode(frame))
            for stream in file.streams:
                file.mux(stream.encode())
        return path

    return write
