"""What Windows and macOS do to files, acted out."""

import os
from pathlib import Path

import pytest

from castline.store.atomic import write_text
from castline.store.folder import Folder
from castline.store.layout import is_analysis, walk
from castline.store.outputs import write_output


@pytest.mark.parametrize("write", [write_text, write_output])
def test_a_file_that_a_reader_has_open_is_replaced_once_it_is_closed(tmp_path, monkeypatch, write):
    replace, refusals = Path.replace, [32, 5]

    def as_on_windows(scratch, target):
        if refusals:
            error = PermissionError(13, "In use")
            error.winerror = refusals.pop()
            raise error
        return replace(scratch, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write(tmp_path / "a.txt", "new")
    assert (tmp_path / "a.txt").read_text() == "new"


def test_a_folder_that_finder_has_shown_is_still_empty(tmp_path):
    (tmp_path / ".DS_Store").touch()
    Folder(tmp_path).claim()
    assert is_analysis(tmp_path)


def test_folders_are_told_apart_on_a_drive_that_does_not_number_them(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    monkeypatch.setattr(Path, "stat", lambda path: os.stat_result((0o40755,) + (0,) * 9))
    found = [folder for folder, _ in walk(tmp_path)]
    monkeypatch.undo()
    assert found == [tmp_path, tmp_path / "a", tmp_path / "a/b"]
