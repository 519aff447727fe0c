import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

import castline
from castline.demo.film import make_demo

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real footage and copies of the preferred models, outside the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real footage in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's folder, with the light models' analysis of it. Copy a file before changing it."""
    folder = tmp_path_factory.mktemp("demo")
    castline.analyze(*make_demo(folder), subtitles=folder / "demo.srt", model_set="light")
    return folder


@pytest.fixture(scope="session")
def drama(shared, tmp_path_factory):
    """Analyses drama-dev with the cast's photos into a folder. Each set perceives it only once."""
    video, perceived = shared / "data/drama/drama-dev.mp4", once(tmp_path_factory)

    def analyze(models, output, cast=shared / "data/drama/cast-photos"):
        settings = {"models": shared / "models", "model_set": models}
        with FileLock(perceived / f"{models}.lock"):
            if not (perceived / models / "analysis.json").exists():
                castline.analyze(video, output=perceived / models, **settings)
        if not output.exists():
            shutil.copytree(perceived / models, output)
        return castline.analyze(video, cast, output=output, **settings)

    return analyze


def once(tmp_path_factory):
    """A folder that all of one run's workers share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """The ledger of outputs and any calibrations are the run's own, not the user's."""
    os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = str(
        tmp_path_factory.mktemp("state")
    )
