"""An MkDocs hook. The README is the home page, and its table gives the order of the pages."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def on_config(config):
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", README.partition("## Manual")[2])
    config.nav = ["index.md", *dict.fromkeys(listed), "CHANGELOG.md"]


def on_files(files, config):
    files.append(File.generated(config, "index.md", content=README))
    for path in (ROOT / "CHANGELOG.md", ROOT / "LICENSE", *ROOT.glob("examples/*.*")):
        files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=path))


def on_page_markdown(markdown, **_):
    """Links are written for the repository, where docs/ is one folder down."""
    return markdown.replace("](docs/", "](").replace("](../examples/", "](examples/")
