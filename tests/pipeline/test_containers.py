"""Files whose clocks, tracks or contents are not what a tidy MP4 has."""

import re
import socket

import av
import numpy as np
import pytest

import castline
from castline.media.container import probe
from castline.media.pictures import picture_at, read_pictures
from castline.media.sound import load_sound

SECONDS = 8


@pytest.fixture(scope="module")
def clean(excerpt, tmp_path_factory):
    return excerpt(tmp_path_factory.mktemp("clean") / "clean.mkv", 6, 6 + SECONDS)


def assert_plays_as(video, clean):
    times = np.array([picture.time for picture in read_pictures(video)])
    assert np.diff(times) == pytest.approx(np.full(SECONDS * 25 - 1, 0.04), abs=0.002)
    assert probe(video).duration == pytest.approx(SECONDS, abs=0.2)
    assert picture_at(video, 6).time == pytest.approx(6, abs=0.04)
    loudness = [load_sound(v, 5, 7.5).reshape(10, -1).std(axis=1) for v in (video, clean)]
    assert np.corrcoef(loudness)[0, 1] > 0.8


@pytest.mark.parametrize("second_begins", [100, 9000], ids=["again", "hours later"])
def test_recordings_joined_end_to_end_play_on(excerpt, clean, tmp_path, monkeypatch, second_begins):
    monkeypatch.setattr("castline.media.container.SEEK_MARGIN_SECONDS", 1.5)
    parts = [
        excerpt(tmp_path / f"{start}.ts", start, start + 4, first_timestamp=at, x264={"g": "25"})
        for start, at in ((6, 100), (10, second_begins))
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_plays_as(tmp_path / "joined.ts", clean)


def test_one_timestamp_far_ahead_hides_nothing(excerpt, clean, tmp_path):
    video = excerpt(tmp_path / "stray.ts", 6, 6 + SECONDS)
    data = bytearray(video.read_bytes())
    header = list(re.finditer(b"\0\0\1\xe0", data))[60].start()
    data[header + 11] |= 0x80  # Adds 23 s.
    video.write_bytes(data)
    assert_plays_as(video, clean)


def test_reordered_frames_in_an_avi_come_in_order(excerpt, tmp_path):
    video = excerpt(tmp_path / "b.mkv", 6, 8, gains=(), x264={"bf": "3", "b_strategy": "0"})
    with av.open(str(video)) as old, av.open(str(tmp_path / "b.avi"), "w") as new:
        stream = new.add_stream("libx264", 25, {"preset": "ultrafast", "bf": "3"})
        stream.width, stream.height = 640, 360
        for frame in old.decode():
            frame.pict_type = av.video.frame.PictureType.NONE
            new.mux(stream.encode(frame))
        new.mux(stream.encode())
    times = [picture.time for picture in read_pictures(tmp_path / "b.avi")]
    assert np.diff(times) == pytest.approx(np.full(49, 0.04))


def test_a_recording_that_states_no_length_is_measured(excerpt, clean, tmp_path):
    assert_plays_as(excerpt(tmp_path / "live.mkv", 6, 6 + SECONDS, muxer={"live": "1"}), clean)


def write_sound(path, levels, default=None, cover=False):
    with av.open(str(path), "w") as file:
        tracks = [file.add_stream("flac", 16000, layout="mono") for _ in levels]
        if default is not None:
            tracks[default].disposition = av.stream.Disposition.default
        if cover:
            art = file.add_stream("png")
            art.pix_fmt, art.disposition = "rgb24", av.stream.Disposition.attached_pic
            file.mux(art.encode(av.VideoFrame(art.width, art.height, "rgb24")) + art.encode())
        for track, level in zip(tracks, levels, strict=True):
            samples = np.full((1, 16000), level, np.float32)
            frame = av.AudioFrame.from_ndarray(samples, format="flt", layout="mono")
            frame.sample_rate, frame.pts = 16000, 0
            file.mux(track.encode(frame) + track.encode())
    return path


def test_of_steady_tracks_the_default_is_heard_unless_another_is_chosen(tmp_path):
    path = write_sound(tmp_path / "three.mka", [0.1, 0.2, 0.4], default=1)
    levels = np.array([load_sound(path, track=track).mean() for track in (None, 1, 3)])
    assert levels / levels[1] == pytest.approx([2, 1, 4], abs=0.01)


def test_cover_art_is_no_picture(tmp_path):
    path = write_sound(tmp_path / "song.flac", [0.1], cover=True)
    with av.open(str(path)) as file:
        assert len(file.streams.video) == 1
    assert not probe(path).has_picture


@pytest.mark.parametrize(
    ("width", "hours", "cause"), [(8200, 0, "8192 pixels"), (64, 25, "24 hours")]
)
def test_a_file_past_a_limit_is_refused(tmp_path, width, hours, cause):
    with av.open(str(tmp_path / "big.mkv"), "w") as file:
        video = file.add_stream("ffv1", 1)
        video.width, video.height = width, 16
        for second in (0, 1 + hours * 3600):
            frame = av.VideoFrame(width, 16, "yuv420p")
            frame.pts = second
            file.mux(video.encode(frame))
    with pytest.raises(castline.InputError, match=cause):
        castline.analyze(tmp_path / "big.mkv")


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:8,\n{}\n#EXT-X-ENDLIST\n"
PLAYLISTS = {
    "list.m3u8": HLS,
    "list.mp4": HLS,
    "list.ffconcat": "ffconcat version 1.0\nfile {}\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
@pytest.mark.parametrize("target", ["other.ts", "http://127.0.0.1:{port}/other.ts"])
def test_a_playlist_opens_no_other_file_or_address(excerpt, tmp_path, monkeypatch, name, target):
    excerpt(tmp_path / "other.ts", 6, 7)
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        target = target.format(port=server.getsockname()[1])
        (tmp_path / name).write_text(PLAYLISTS[name].format(target))
        with pytest.raises(castline.InputError, match="not a video or sound file"):
            castline.analyze(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()
