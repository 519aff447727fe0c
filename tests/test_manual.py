"""The manual's examples run, and what it cites exists.

A page's `sh` and `python` blocks run from top to bottom, in a folder with the files of
manual_files.py. A block is passed over only if it opens with a comment that PASSED_OVER matches.
Its commands and options must still exist, as must those of the commands in running text.
"""

import ast
import re
import shlex
import shutil
import sys
import tomllib
from functools import reduce
from importlib import import_module
from inspect import signature
from pathlib import Path

import manual_files
import pytest
import typer
import uvicorn
from markdown_it import MarkdownIt

import castline
from castline.cli import app, main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PASSED_OVER = re.compile(
    r"# Needs (a camera|a GPU|a cluster|the test footage|minutes of training|your own model)\b"
)
COMMANDS = ("castline", "scripts/castline")
# These install, test, measure or train the project itself.
ONLY_CHECKED = re.compile(r"pip install |scripts/test\b|python (benchmarks|recipes)/")
FILE = re.compile(r"[\w/-]+(\.[a-zA-Z]\w+)+")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def tokens(page, kind):
    found = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [t for token in found for t in (token, *(token.children or ())) if t.type == kind]


def shell_lines(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines())
    return [words for words in lines if words]


def anchors(page):
    heads = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {"", *(re.sub(r"[^\w -]", "", head.lower()).replace(" ", "-") for head in heads)}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme
    ] == []


def check_command(words, whole):
    """A `whole` command must parse. One in running text may leave out its arguments."""
    command, rest = typer.main.get_command(app), words[1:]
    while rest and hasattr(command, "commands") and not rest[0].startswith("-"):
        command, rest = command.commands[rest[0]], rest[1:]
    if whole and rest != ["--help"]:
        command.make_context(shlex.join(words), rest)
    known = {"--help", *(name for p in command.params for name in (*p.opts, *p.secondary_opts))}
    assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(rest))) <= known, words


def check_line(words, whole=True):
    if words[0] in COMMANDS:
        check_command(words, whole)
    elif words[:2] == ["pip", "install"]:
        for extras in re.findall(r"\[(.+)\]", " ".join(words)):
            assert set(extras.split(",")) <= set(PROJECT["optional-dependencies"]), words
    for n, word in enumerate(words):
        if re.match(r"(benchmarks|recipes|examples|scripts)/\w", word) and word not in COMMANDS:
            source = (ROOT / word).read_text(encoding="utf-8")
            options = [option for option in words[n:] if option.startswith("--")]
            assert [option for option in options if f'"{option}"' not in source] == [], words


def check_calls(code):
    for call in ast.walk(ast.parse(code)):
        if isinstance(call, ast.Call) and re.fullmatch(r"castline\.\w+", ast.unparse(call.func)):
            keywords = {keyword.arg: None for keyword in call.keywords}
            signature(getattr(castline, call.func.attr)).bind(*call.args, **keywords)


@each_page
def test_commands_and_options_exist(page):
    for block in tokens(page, "fence"):
        assert block.info, f"line {block.map[0] + 1}: say sh, python or text"
        if block.info == "python":
            check_calls(block.content)
        elif block.info == "sh":
            for words in shell_lines(block.content):
                check_line(words)
    for span in tokens(page, "code_inline"):
        if re.match(r"castline |pip install |(python )?(benchmarks|recipes)/", span.content):
            check_line(span.content.split(), whole=False)


@pytest.fixture(scope="module")
def stock(demo, tmp_path_factory):
    return manual_files.stock(tmp_path_factory.mktemp("manual"), demo)


def assert_made(names):
    for path in map(Path, names):
        assert any(path.iterdir()) if path.is_dir() else path.stat().st_size, path


@pytest.fixture
def run_command(monkeypatch, capsys, demo):
    def copy_demo(folder, *_):
        shutil.copytree(demo, folder)
        return folder / "demo.mp4", folder / "cast"

    async def stop_at_once(server):
        assert server.started

    monkeypatch.setattr("castline.demo.film.make_demo", copy_demo)
    monkeypatch.setattr(uvicorn.Server, "main_loop", stop_at_once)
    monkeypatch.setattr("webbrowser.open", lambda address: None)

    def run(words):
        assert words[0] in COMMANDS, f"{words[0]} cannot be run: say what the block needs"
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        printed, notices = capsys.readouterr()
        assert not stop.value.code and printed.strip(), f"{shlex.join(words)}: {notices}"
        outputs = [words[n + 1] for n, word in enumerate(words) if word in ("-o", "--output")]
        assert_made([*outputs, *filter(FILE.fullmatch, words)])

    return run


@each_page
def test_examples_run(page, stock, run_command, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stock, tmp_path / "work"))
    variables = {"__name__": "__main__", "castline": castline}
    for block in tokens(page, "fence"):
        if PASSED_OVER.match(block.content):
            continue
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), variables)
            assert_made(filter(FILE.fullmatch, re.findall(r'"([^"\n]*)"', block.content)))
        elif block.info == "sh":
            for words in shell_lines(block.content):
                if not ONLY_CHECKED.match(" ".join(words)):
                    run_command(words)


def test_the_papers_page_cites_what_exists():
    """Such as `train/fit.py`, `group/table.py: Group.flipped` and `tests/train/test_samples.py`."""
    spans = [span.content for span in tokens(ROOT / "docs/papers.md", "code_inline")]
    cited = [m.groups() for s in spans if (m := re.fullmatch(r"([\w/]+)\.py(?:: (.+))?", s))]
    assert len(cited) > 30
    for file, names in cited:
        if file.startswith(("tests/", "benchmarks/", "recipes/")):
            source = (ROOT / f"{file}.py").read_text(encoding="utf-8")
            assert not names or f"def {names}(" in source, names
        else:
            module = import_module(f"castline.{file.replace('/', '.')}")
            for name in names.split(", ") if names else ():
                reduce(getattr, name.split("."), module)
