import shutil

import made_up
import pytest
from made_up import Line

from castline.analysis import load


@pytest.fixture
def analyse(tmp_path):
    """Saves made-up evidence as an analysis, always in the same folder."""

    def analyse(evidence, cast=None, words=None):
        return made_up.analysis(tmp_path / "made-up.castline", evidence, cast, words)

    return analyse


@pytest.fixture
def talk():
    """Three people take four turns each. Turn n starts at 3.6 n seconds and lasts three."""
    return [Line(name, (name,)) for name in ["Ada", "Bo", "Cy"] * 4]


@pytest.fixture
def analysis(analyse, talk):
    return analyse(made_up.evidence(talk))


@pytest.fixture
def demo_copy(demo, tmp_path):
    return load(shutil.copytree(demo / "demo.mp4.castline", tmp_path / "demo.mp4.castline"))
