"""Every test here runs in Chromium and in Firefox."""

import made_up
import pytest
from made_up import Line
from review_page import PROGRAMS, Server, launched

import castline
from castline.result import Passage, Words

NAMES = ("Ada", "Bo", "Cy")


@pytest.fixture(scope="session", params=list(PROGRAMS))
def browser(request, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture
def serve():
    servers = []
    yield lambda library: servers.append(Server(library)) or servers[-1]
    for server in servers:
        server.stop()


@pytest.fixture
def page(serve, browser):
    """No tab may meet an error, or ask anything of another server."""
    yield browser
    assert not browser.reset()


class Talk:
    """Ada, Bo and Cy take four turns each, in a page. Turn n runs from 3.6 n for three seconds,
    with the captions "Turn wN starts" and "and xN ends."."""

    def __init__(self, page, server, path):
        self.page, self.server, self.path = page, server, path
        self.url = server.url_of(path)

    def load(self):
        """Another program's view of the analysis."""
        return castline.load(self.path)

    def turns(self, start=0, end=99):
        turns = self.load().turns
        rows = [(round(t.start, 1), round(t.end, 1), t.person.name) for t in turns]
        return [row for row in rows if start <= row[0] < end]

    def speaker_of(self, text):
        person = next(word.person for word in self.load().words if word.text == text)
        return person and person.name

    def at(self, seconds, name=None):
        """The point of the window for a time, in someone's lane or on the ruler."""
        lanes, duration = self.page.box("#lanes"), self.load().result.source.duration
        row = self.page.middle("#lane-names .row", name) if name else self.page.middle("#ruler")
        return lanes["x"] + lanes["width"] * seconds / min(duration, 60), row[1]


@pytest.fixture
def open_talk(page, serve, tmp_path):
    def open_talk(lines=None, cast=NAMES[:2], evidence=None, passages=(), captioned=True):
        lines = lines or [Line(name, (name,)) for name in NAMES * 4]
        passages, start = [*passages], 0.0
        for n, line in enumerate(lines if captioned else []):
            middle, end = start + line.seconds / 2, start + line.seconds
            passages += [
                Passage(start, middle, f"Turn w{n} starts"),
                Passage(middle, end, f"and x{n} ends."),
            ]
            start = round(end + line.pause, 2)
        words = Words(tuple(sorted(passages, key=lambda passage: passage.start)))
        path = tmp_path / "made-up.castline"
        made_up.analysis(path, evidence or made_up.evidence(lines), made_up.cast(cast), words)
        talk = Talk(page, serve(path), path)
        page.open(talk.url)
        return talk

    return open_talk


@pytest.fixture
def talk(open_talk):
    """Cy is not in the cast, and so is "Speaker 1". The digits are Ada 1, Bo 2 and Cy 3."""
    return open_talk()
