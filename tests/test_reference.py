"""The manual builds as a site with no warning, and its reference covers the public names."""

import inspect
import pydoc
import re
from pathlib import Path

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

import castline

PUBLIC = {
    f"{package.__name__}.{name}": value
    for package in (castline, castline.group)
    for name in dir(package)
    if name in package.__all__ and not inspect.ismodule(value := getattr(package, name))
}


def test_the_site_builds_strictly_and_shows_every_public_name(tmp_path):
    build(load_config(str(Path(__file__).parents[1] / "mkdocs.yml"), site_dir=str(tmp_path)))
    page = (tmp_path / "reference/index.html").read_text(encoding="utf-8")
    shown = set(re.findall(r' id="(castline[\w.]+)"', page))
    assert {*PUBLIC, "castline.Analysis.rename", "castline.Turn.cues"} - shown == set()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_a_docstring(name):
    # A dataclass with none is given its own signature.
    assert not (PUBLIC[name].__doc__ or "X(").startswith(("X(", f"{PUBLIC[name].__name__}("))


def test_dir_and_help_show_the_public_names():
    assert {"analyze", "load", "Analysis", "live"} <= set(dir(castline))
    text = pydoc.render_doc(castline, renderer=pydoc.plaintext)
    names = set(castline.__all__) - {"group"}
    assert [name for name in names if not re.search(rf"^    (class )?{name}\(", text, re.M)] == []
