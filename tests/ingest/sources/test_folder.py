import os
import random
import subprocess
from types import SimpleNamespace

import pytest

from ingest.sources import folder, limits
from store.errors import DocshellError


def test_dot_folders_and_node_modules_are_skipped(tmp_path, write, texts):
    names = ["a.md", ".mintignore", "g/b.md", ".git/c.md", "g/.x/d.md", "g/node_modules/e.md"]
    docs = write(tmp_path / "docs", {name: name for name in names})
    assert texts(docs) == {name: name for name in names[:3]}


def test_root_may_be_a_dot_folder_or_an_ignored_one(tmp_path, write, texts):
    docs = write(tmp_path / "docs", {".gitignore": "out/", ".wiki/a.md": "", "out/b.md": ""})
    assert ".wiki/a.md" in texts(docs, root=".wiki")
    assert "out/b.md" in texts(docs, root="./out/")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ignored_files_are_those_that_git_ignores(tmp_path, write, texts, newline):
    rules = {
        ".gitignore": "\ufeff*.tmp.md\n/top.md\ndocs/private/\n_build\n\\#hash.md\n[bad\n!\nend\\",
        "docs/.gitignore": "# note\ndraft*\n!draft-ok.md\n/only.md\nkeep/*\n!keep/yes.md\n"
        "!private/back.md\nspace.md  \n**/gen/**\n*.txt\n!sub/\nfolder/\n",
        "docs/sub/.gitignore": "!mine.tmp.md\ndeep/x.md\n",
    }
    names = """top.md a.tmp.md private/a.md private/back.md _build/a.md #hash.md draft1.md
        draft-ok.md only.md sub/only.md keep/no.md keep/yes.md space.md sub/gen/a/b.md
        sub/mine.tmp.md sub/other.tmp.md sub/deep/x.md sub/deep/y.md deep/x.md sub/a.txt
        sub/draft2.md folder sub/folder/a.md 日本語.md""".split()  # noqa: SIM905
    repo = write(tmp_path / "repo", {f"docs/{name}": "" for name in names})
    write(repo, {name: text.replace("\n", newline) for name, text in rules.items()})
    assert not_ignored(repo, "docs") == set(texts(repo / "docs"))


def test_random_ignore_rules_agree_with_git(tmp_path, write, texts):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    write(tmp_path, {folder + name: "" for folder in folders for name in ("x.md", "y.txt")})
    choose = random.Random(1).choice
    parts = ["a", "b", "*", "**", "*.md", "x.md", "?", "[ab]"]

    def line():
        path = "/".join(choose(parts) for _ in range(choose([1, 1, 2, 3])))
        return choose(["", "!"]) + choose(["", "", "/"]) + path + choose(["", "", "/"])

    for _ in range(100):
        rules = {f"{at}.gitignore": "\n".join(line() for _ in range(4)) for at in ("", "a/")}
        assert set(texts(write(tmp_path, rules))) == not_ignored(tmp_path, "."), rules


def not_ignored(repo, folder):
    if not (repo / ".git").exists():
        subprocess.run(["git", "init", "-q", repo], check=True)
    listed = subprocess.check_output(
        ["git", "ls-files", "-oz", "--exclude-per-directory=.gitignore"], cwd=repo / folder
    )
    return set(listed.decode().split("\0")[:-1])


def test_a_folder_that_its_checkout_ignores_is_read_when_named(tmp_path, write, texts):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "build/\n*.md", "build/docs/a.md": "A"})
    assert texts(tmp_path / "build/docs") == {"a.md": "A"}


def test_links_are_followed_only_to_files_of_the_source(tmp_path, write, opened):
    write(tmp_path, {"secret/s.md": "secret"})
    docs = write(tmp_path / "docs", {"v2/a.md": "A", ".git/config": "token", "no.md": "ignored"})
    write(docs, {".gitignore": "no.md"})
    inside = {"latest": "v2", "alias.md": "latest/a.md"}
    outside = {"out.md": "../secret/s.md", "out": tmp_path / "secret", "git.md": ".git/config"}
    outside |= {"yes.md": "no.md", "v2/loop": "..", "self": "self", "dangling.md": "nothing"}
    for name, target in (inside | outside).items():
        (docs / name).symlink_to(target)
    with opened(docs) as files:
        assert set(files.stamps) == {".gitignore", "v2/a.md", "latest/a.md", "alias.md"}
        assert files.read("alias.md") == files.read("latest/a.md") == b"A"
        assert set(files.left_out) == set(outside)
        for name in ("../secret/s.md", "out.md", "no.md"):
            with pytest.raises(FileNotFoundError):
                files.read(name)


def test_a_file_that_becomes_a_link_is_not_read(tmp_path, write, opened):
    write(tmp_path, {"secret.md": "secret", "docs/a.md": "A"})
    with opened(tmp_path / "docs") as files:
        (tmp_path / "docs/a.md").unlink()
        (tmp_path / "docs/a.md").symlink_to("../secret.md")
        with pytest.raises(OSError, match="link"):
            files.read("a.md")


def test_an_edit_that_keeps_size_and_mtime_changes_the_stamp(tmp_path, write, opened):
    page = write(tmp_path / "docs", {"a.md": "000"}) / "a.md"
    before = page.stat()
    stamps = set()
    for number in range(100):
        page.write_text(f"{number:03}")
        os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
        with opened(page.parent) as files:
            stamps.add(files.stamps["a.md"])
    assert len(stamps) == 100


@pytest.mark.parametrize(("ctime", "young"), [(5_000_000_001, 10**7), (6_000_000_000, 10**9)])
def test_a_stamp_settles_once_the_clock_has_moved_on(ctime, young):
    stat = SimpleNamespace(st_ino=1, st_size=1, st_mtime_ns=1, st_ctime_ns=ctime)
    settled = folder.stamp(stat, ctime + 10**10)
    assert settled == folder.stamp(stat, ctime + 10**11) != folder.stamp(stat, ctime + young)
    stat.st_ctime_ns += 2
    assert folder.stamp(stat, ctime + 10**10) != settled


def test_pipes_and_unprintable_names_are_not_listed(tmp_path, write, opened):
    docs = write(tmp_path / "docs", {"-a $(b) 'c'.md": "", "two\nlines.md": ""})
    os.mkfifo(docs / "pipe.md")
    with opened(docs) as files:
        assert list(files.stamps) == ["-a $(b) 'c'.md"]
        assert list(files.left_out) == [r"two\nlines.md"]


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, write, opened, monkeypatch):
    docs = write(tmp_path / "docs", {"a.md": "", "locked/b.md": ""})
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root, who may be running the tests
        if path.name == "locked":
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        with opened(docs) as files:
            assert list(files.stamps) == ["a.md"]
            assert files.unreadable == {"locked": "Permission denied"}
        with (
            pytest.raises(DocshellError, match="locked: Permission denied"),
            opened(docs / "locked"),
        ):
            pass


@pytest.mark.parametrize(
    ("location", "root", "message"),
    [
        ("doc", None, "No docs at ./doc. Did you mean ./docs?"),
        ("./doc/Guid", None, "No docs at ./doc/Guid. Did you mean ./docs/guide?"),
        ("zzz", None, "No docs at ./zzz. Give a folder, a git URL"),
        ("docs/guide/a.md", None, "./docs/guide/a.md is a file. Give its folder: ./docs/guide"),
        ("docs", "guides", """No files under 'guides' in ./docs. Did you mean root = "guide"?"""),
        ("docs", "../x", "root = '../x' lies outside its source."),
    ],
)
def test_a_wrong_place_names_the_fix(tmp_path, write, texts, monkeypatch, location, root, message):
    monkeypatch.chdir(write(tmp_path, {"docs/guide/a.md": ""}))
    with pytest.raises(DocshellError) as error:
        texts(location, root=root)
    assert str(error.value).startswith(message)


def test_sizes_and_counts_are_bounded(tmp_path, write, texts, monkeypatch):
    docs = write(tmp_path / "docs", {"a.md": "", "b.md": ""})
    os.truncate(docs / "a.md", limits.MAX_FILE_BYTES + 1)
    with pytest.raises(OSError, match="larger than 50 MB"):
        texts(docs)
    monkeypatch.setattr(limits, "MAX_FILES", 1)
    with pytest.raises(DocshellError, match="more than 1 files"):
        texts(docs)
