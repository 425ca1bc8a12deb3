"""Files are replaced whole, and a writer that is killed leaves nothing for long."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

import animat
from animat.record import drafts
from animat.record.drafts import replacing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="drafts go by their age there")

WRITER = """
import os, sys
from pathlib import Path
from animat.record.drafts import creating_folder, replacing

if sys.argv[1] == "named":
    vars(os).pop("O_TMPFILE", None)
with creating_folder(Path("run")) if sys.argv[1] == "folder" else replacing(Path("save")) as draft:
    (draft / "part").touch() if sys.argv[1] == "folder" else draft.write(b"new" * 100_000)
    print(flush=True)
    input()
"""


@contextmanager
def writing(folder, kind):
    (folder / "save").write_bytes(b"old")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER, kind], cwd=folder, **pipes) as process:
        assert process.stdout.readline()
        yield process


def write(path, content):
    with replacing(path) as stream:
        stream.write(content)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_on_linux_a_kill_leaves_nothing(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no unnamed files")
    with writing(tmp_path, "unnamed") as process:
        process.kill()
    assert names(tmp_path) == ["save"] and (tmp_path / "save").read_bytes() == b"old"


@pytest.mark.parametrize("kind", ["named", "folder"])
def test_the_next_writer_removes_a_draft_only_once_its_writer_is_dead(kind, tmp_path):
    (tmp_path / ".novel.draft").write_text("mine")
    with writing(tmp_path, kind) as process:
        write(tmp_path / "other", b"1")
        assert len(names(tmp_path)) == 4
        process.kill()
    write(tmp_path / "other", b"2")
    assert names(tmp_path) == [".novel.draft", "other", "save"] and (tmp_path / "save").read_bytes() == b"old"


@pytest.mark.parametrize("lacking", [None, "unnamed files", "links"])
def test_a_file_keeps_its_permissions_and_the_links_to_it(lacking, tmp_path, monkeypatch):
    def forbidden(*_, **__):
        raise PermissionError

    if lacking == "links":
        monkeypatch.setattr(os, "link", forbidden)
    elif lacking:
        monkeypatch.setattr(drafts, "DESCRIPTORS", tmp_path / "none")
    file, link, usual = tmp_path / "file", tmp_path / "link", tmp_path / "usual"
    write(file, b"old"), usual.touch()
    assert file.stat().st_mode == usual.stat().st_mode
    file.chmod(0o600), link.symlink_to(file)
    write(link, b"new")
    with pytest.raises(ZeroDivisionError), replacing(file) as stream:
        stream.write(b"half"), 1 / 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)
    assert names(tmp_path) == ["file", "link", "usual"]


def test_a_picture_that_fails_halfway_leaves_the_earlier_one(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (file := tmp_path / "run.png").write_bytes(b"earlier")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(animat.AnimatError, match="No space left"):
        animat.load({"world": {"size": [9, 9]}}).run(1, picture=file)
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == b"earlier"
