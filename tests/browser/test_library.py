"""From an empty folder to finished files, with no terminal."""

import os
import shutil
import signal
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

import av
import pytest
from review_page import AXE, until

import castline
from castline.media.container import probe
from castline.media.pictures import read_pictures
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.review.library import Library
from castline.review.worker import Worker
from castline.settings import Settings

DROP = """
const dataTransfer = new DataTransfer();
for (const file of document.querySelector("#file").files) dataTransfer.items.add(file);
document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""


def light(folder):
    return replace(Library.of(folder), settings=Settings(model_set="light"))


@pytest.fixture
def shelf(demo, tmp_path):
    """A folder with the analysed demo, a copy that counts as another video, and their cast."""
    for name in ("demo", "rerun"):
        shutil.copy(demo / "demo.mp4", tmp_path / f"{name}.mp4")
        shutil.copytree(demo / "demo.mp4.castline", tmp_path / f"{name}.mp4.castline")
    with (tmp_path / "rerun.mp4").open("ab") as file:
        file.write(b"\0\0\0\x08free")
    rerun = castline.load(tmp_path / "rerun.mp4.castline")
    result = replace(rerun.result, source=probe(tmp_path / "rerun.mp4"))
    rerun.folder.save_result(result, rerun.inputs)
    shutil.copytree(demo / "cast", tmp_path / "cast")
    return light(tmp_path)


@contextmanager
def stalled():
    """The jobs that start in this block stand still, so that none ends before it is cancelled."""
    start = Worker.__init__

    def start_stopped(worker, *arguments):
        start(worker, *arguments)
        os.kill(worker._process.pid, signal.SIGSTOP)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Worker, "__init__", start_stopped)
        yield


@pytest.fixture(scope="session")
def unplayable(demo, tmp_path_factory):
    """Eight seconds of the demo with subtitles, as no browser plays it: FFV1 and AC-3."""
    video, path = demo / "demo.mp4", tmp_path_factory.mktemp("unplayable") / "take.mkv"
    with av.open(str(path), "w") as file:
        picture, sound = file.add_stream("ffv1", 25), file.add_stream("ac3", 48000, layout="mono")
        picture.width, picture.height = 480, 270
        for tick, shown in zip(range(200), read_pictures(video, 5), strict=False):
            frame = av.VideoFrame.from_ndarray(shown.pixels(480, 270), "rgb24")
            frame.pts = tick
            file.mux(picture.encode(frame))
        block = av.AudioFrame.from_ndarray(load_sound(video, 5, 13)[None], "flt", "mono")
        block.sample_rate, block.pts, block.time_base = SAMPLE_RATE, 0, Fraction(1, SAMPLE_RATE)
        file.mux([*sound.encode(block), *sound.encode(), *picture.encode()])
    path.with_suffix(".srt").write_text(
        "1\n00:00:01,000 --> 00:00:03,500\nSo how does it know?\n\n"
        "2\n00:00:04,100 --> 00:00:07,000\nIt watches our lips.\n"
    )
    (path.parent / "broken.mp4").write_text("This is no video.")
    return path


def test_from_an_empty_folder_to_a_named_docx_and_an_upright_clip(
    page, serve, unplayable, tmp_path
):
    page.open(serve(light(tmp_path)).url, "#welcome")
    page.choose_files(
        unplayable.with_name("broken.mp4"), unplayable, unplayable.with_suffix(".srt")
    )
    page.script(DROP)
    with stalled():
        page.click("dialog button", "Add")
        page.find("#transfers", "broken.mp4 is not a video")
        page.find(".video progress")
        page.click(".video button", "Cancel")
    page.click("#transfers button", "Dismiss broken.mp4")
    page.click(".video button", "Resume")
    until(lambda: page.all(".video a[href]"), 200)
    page.find(".video .avatar img[src]")
    assert not (tmp_path / "broken.mp4").exists()
    page.click(".video a")

    page.loaded().click(".word", "watches")
    page.press("r")
    page.type("Grace Hopper")
    page.click(".card:focus-within button", "Save to cast")
    photos = len(page.all("dialog input"))
    page.click("dialog input", "Photo 1")
    page.click("dialog button", "Save")
    page.find("#toast", "Saved")
    samples = tmp_path / "cast/Grace Hopper"
    assert any(samples.glob("*-voice.wav")) and len([*samples.glob("*.jpg")]) == photos - 1
    page.find(".box.speaking", "Grace Hopper")

    page.click("#export")
    page.click("[role=option]", ".docx")
    page.find(".preview", "Grace Hopper")
    page.click("dialog button", "Download")
    with zipfile.ZipFile(page.downloaded("take.docx")) as document:
        assert b"Grace Hopper" in document.read("word/document.xml")

    page.click("#export")
    page.click("[role=option]", "Upright clip")
    page.find(".preview img")
    page.click("dialog button", "Render")
    with av.open(str(page.downloaded("take-9x16.mp4"))) as clip:
        picture = clip.streams.video[0]
        assert picture.width / picture.height == pytest.approx(9 / 16, abs=0.01)
        assert clip.duration / av.time_base == pytest.approx(3, abs=0.5)
    page.click("dialog button", "Close")

    # The file is encoded as it plays, and ends, also when it is played to its end again.
    for _ in range(2):
        page.click(".word", "lips")
        page.click("#play")
        page.find("#clock b", "0:08.0")
        page.find("#play", "Play")
    page.click("#jobs")
    page.click("dialog button", "Clear finished")
    page.gone(".job")


def test_a_paused_video_goes_on_after_a_restart(page, serve, shelf):
    server = serve(shelf)
    page.open(server.url_of(shelf.root / "demo.mp4.castline"))
    server.stop()
    page.click(".word", "enough")
    page.find("#saved", "castline has stopped")
    server.start()
    page.saved()
    page.find(".box.speaking")
    paused_at = until(lambda: page.script("return video.readyState && video.currentTime"))
    page.click("#speed")
    page.press("space")
    until(lambda: page.script("return video.currentTime") > paused_at + 0.5)
    assert paused_at > 16
    assert page.script("return video.played.start(0)") == pytest.approx(paused_at, abs=0.3)
    assert page.script("return [video.videoWidth, video.playbackRate]") == [1280, 1.5]


def test_search_and_people_reach_across_videos(page, serve, shelf, demo):
    page.open(serve(shelf).url, ".video .avatar")
    page.click("#video-filter")
    page.type("rer")
    assert page.texts(".video h2") == ["rerun.mp4"]
    page.press(*["backspace"] * 3)
    page.select("#video-order", "By name")
    assert page.texts(".video h2") == ["demo.mp4", "rerun.mp4"]
    page.click("#catalogue")
    page.click("[role=option]", ".html")
    assert (shelf.root / "rerun.mp4").as_uri() in page.downloaded("catalogue.html").read_text(
        "utf-8"
    )
    page.click("#multicam")
    for title in ("demo", "rerun"):
        page.click("dialog label", title)
    page.press("tab", "down", "tab", "tab", "enter")
    assert "demo.mp4" in page.downloaded("cut.fcpxml").read_text("utf-8")

    page.click("nav a", "People")
    page.click('.person[aria-label="Speaker 1"] button', "Name")
    page.type("Narrator\n")
    page.find('.person[aria-label="Narrator"]', "2 videos")
    page.click("#people-filter")
    page.type("adm")
    assert page.texts(".person h2") == ["Admiral"]
    page.press(*["backspace"] * 3)
    page.click("#add-person")
    page.type("Twin\n")
    page.gone("dialog")
    page.choose_files(demo / "cast/Admiral/portrait.jpg")
    page.find('.person[aria-label="Twin"]', "1 photo")
    page.click('.person[aria-label="Admiral"] button', "Add photo")
    page.choose_files(demo / "demo.srt")
    page.find("#toast.problem", "demo.srt")
    page.click('.person[aria-label="Astronaut"] button', "Forget")
    page.click("dialog button", "Forget")
    page.gone('.person[aria-label="Astronaut"]')
    assert {path.name for path in shelf.cast.iterdir()} == {"Admiral", "Twin"}
    for folder in shelf.analysed():
        names = {person.name for person in castline.load(folder).people if person.named}
        assert names == {"Admiral", "Narrator"}

    page.click("nav a", "Search")
    page.find("input:focus")
    page.type("lip\n")
    page.find("#search-note", "2 moments, in 2 videos")
    assert page.texts("mark") == ["lips", "lips"]
    with stalled():
        page.click("#reel")
        page.click("#jobs")
        page.find(".job progress")
        page.click("dialog button", "Cancel all")
    page.find(".job", "Cancelled")
    page.click(".job button", "Resume")
    with av.open(str(page.downloaded("reel.mp4"))) as reel:
        assert 5 < reel.duration / av.time_base < 8
    page.click(".job button", "Remove Reel of lip")
    page.gone(".job", "Reel")
    page.press("esc")
    page.click(".moment", "rerun.mp4")
    page.loaded().find("#spoken", "It watches our lips")
    assert "rerun" in page.driver.current_url


def test_videos_are_analysed_together_tried_again_and_given_other_words(
    page, serve, demo, tmp_path
):
    shutil.copy(demo / "demo.mp4", tmp_path)
    shutil.copytree(demo / "demo.mp4.castline", tmp_path / "demo.mp4.castline")
    for name in ("a.mp4", "b.mp4"):
        (tmp_path / name).write_text("This is no video.")
    page.open(serve(light(tmp_path)).url, ".video .avatar")
    with stalled():
        page.click("#analyse-all")
        page.select("dialog select", "German")
        page.click("dialog input[type=number]")
        page.type("2\n")
        page.find("#jobs .count", "2")  # The cards have moved by now.
        page.click(".video button", "Analyse demo.mp4 again")
        page.click("dialog button", "Analyse")
        page.find("#jobs .count", "3")
        tasks = [
            job["task"] for job in page.script("return fetch('api/jobs').then((r) => r.json())")
        ]
        assert [(task["transcribe"], task["speakers"]) for task in tasks] == [
            *[(True, 2)] * 2,
            (False, None),
        ]
        assert tasks[0]["language"] == "de"
        page.click("#jobs")
        page.click("dialog button", "Cancel all")
        page.gone("#jobs .count")
    page.press("esc")
    page.click(".video:has([title='a.mp4']) button", "Resume")
    page.find(".video", "a.mp4 is not a video")
    page.click(".video button", "Try again")

    (words := tmp_path / ".new/demo.srt").parent.mkdir()
    words.write_text("1\n00:00:01,000 --> 00:00:03,000\nOther words\n")
    page.click("#add")
    page.choose_files(words)
    analysis = castline.load(tmp_path / "demo.mp4.castline")
    until(lambda: analysis.refresh() or len(analysis.captions) == 1, 200)
    assert analysis.captions[0].text == "Other words"


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: run npm ci")
def test_every_view_passes_axe_and_fits_a_small_laptop(page, serve, shelf):
    def check(ready):
        page.find(ready)
        assert page.violations() == []
        assert page.script("return document.documentElement.scrollWidth <= innerWidth")

    server = serve(shelf)
    page.open(server.url, ".video")
    check(".video .avatar")
    page.click("#theme")
    page.click("nav a", "People")
    check(".person")
    page.click("nav a", "Search")
    page.find("input:focus")
    page.type("lips\n")
    check(".moment")

    page.open(server.url_of(shelf.root / "demo.mp4.castline")).click(".word", "lips")
    check(".word.selected")
    assert page.script("return document.documentElement.scrollHeight <= innerHeight")
    page.click("#theme")
    page.click("#zoom-in")
    page.click("#zoom-out")
    page.click("#tab-queue")
    check("#doubts button")
    for opener, ready in (
        (("#export",), ".preview pre"),
        (("#help",), ".keys"),
        ((".card button", "Split in two"), "dialog input"),
        ((".card[aria-label=Admiral] button", "Save to cast"), "dialog img[src]"),
        (("#inspector button", "Give to"), "[role=option]"),
    ):
        page.click(*opener)
        check(ready)
        page.press("esc")
