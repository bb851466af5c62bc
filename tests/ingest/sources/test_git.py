import base64
import logging
import os
import shutil
import socket
import subprocess
import traceback

import pytest

from store.errors import DocshellError
from tests.support.websites import Reply, website


@pytest.fixture(autouse=True)
def own_git_config(tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nname = test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("GIT_ASKPASS", raising=False)


class Repository:
    def __init__(self, path, write):
        self.path, self.url, self.write = path, path.as_uri(), write
        path.mkdir()
        self.git("init", "-qb", "trunk")

    def git(self, *args):
        return subprocess.check_output(["git", *args], cwd=self.path, text=True).strip()

    def commit(self, files, *options):
        self.write(self.path, files)
        self.git("add", "-A")
        self.git("commit", "-qm", "Edit", *options)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path, write):
    repo = Repository(tmp_path / "repo", write)
    repo.commit({"a.md": "one"})
    return repo


@pytest.fixture
def host(repo):
    """Serves the repository with git's own HTTP backend, to `reader:s3cret`."""

    def backend(request):
        if (
            request.headers["Authorization"]
            != f"Basic {base64.b64encode(b'reader:s3cret').decode()}"
        ):
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        path, _, query = request.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(repo.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        sent = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        output = subprocess.run(["git", "http-backend"], input=sent, env=env, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)

    with website({"*": backend}) as site:
        yield site.url


def test_commits_are_read_and_the_checkout_is_not(repo, opened):
    commit = repo.commit({"b c/日本語.md": "two\r\n", ".github/x.md": "", "node_modules/y.md": ""})
    (repo.path / "a.md").write_text("not committed")
    with opened(repo.url) as files:
        assert files.version == commit
        assert {name: files.read(name) for name in files.stamps} == {
            "a.md": b"one",
            "b c/日本語.md": b"two\r\n",
        }
        assert files.stamps["a.md"] == repo.git("rev-parse", "HEAD:a.md")
    assert repo.git("status", "--short") == "M a.md"


def test_ref_is_a_branch_a_tag_or_a_commit(repo, texts):
    first = repo.git("rev-parse", "HEAD")
    repo.git("tag", "-am", "Release", "v1")
    repo.git("branch", "release/$(x);1")
    repo.commit({"a.md": "two"})
    for ref in ("v1", "release/$(x);1", first):
        assert texts(repo.url, ref=ref) == {"a.md": "one"}
    assert texts(repo.path, ref="trunk") == texts(repo.path / ".git") == {"a.md": "two"}


def test_a_force_push_is_followed(repo, texts):
    repo.commit({"b.md": "soon withdrawn"})
    assert len(texts(repo.url)) == 2
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit({"a.md": "rewritten"}, "--amend")
    assert texts(repo.url) == {"a.md": "rewritten"}


def test_the_clone_stays_shallow_and_small(repo, texts, cache):
    for number in range(15):
        repo.commit({"a.md": str(number)})
        assert texts(repo.url) == {"a.md": str(number)}
    (clone,) = cache.glob("git-*/")
    objects = repo.git(f"--git-dir={clone}", "cat-file", "--batch-all-objects", "--batch-check")
    assert objects.count("commit") < 10
    assert repo.git(f"--git-dir={clone}", "rev-list", "--all", "--count") == "1"


def test_a_clone_that_is_no_longer_used_is_removed(repo, texts, cache):
    texts(repo.url)
    (old,) = cache.glob("git-*/")
    texts(repo.url, ref="trunk")
    assert old.exists()
    os.utime(old, (0, 0))
    texts(repo.url, ref="trunk")
    assert not old.exists()
    assert len(list(cache.glob("git-*/"))) == 1


@pytest.mark.parametrize("damage", ["lock", "objects", "HEAD", "config"])
def test_a_killed_or_damaged_clone_mends_itself(repo, texts, cache, damage):
    texts(repo.url)
    (clone,) = cache.glob("git-*/")
    if damage == "lock":
        (clone / "shallow.lock").touch()
    elif damage == "objects":
        shutil.rmtree(clone / "objects/pack")
    else:
        (clone / damage).write_text("[garbage")
    repo.commit({"b.md": "two"})
    assert texts(repo.url) == {"a.md": "one", "b.md": "two"}


def test_a_sync_run_by_a_git_hook_leaves_that_repository_alone(repo, texts, monkeypatch):
    def contents():
        return {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}

    before = contents()
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(repo.path))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/index"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(repo.path / ".git/objects"))
    assert texts(repo.url) == {"a.md": "one"}
    assert contents() == before


def test_links_stay_inside_the_repository(repo, opened):
    (repo.path / "docs").mkdir()
    (repo.path / "docs/in.md").symlink_to("../a.md")
    (repo.path / "docs/out.md").symlink_to("../../gitconfig")
    (repo.path / "docs/absolute.md").symlink_to("/a.md")
    repo.commit({})
    with opened(repo.url, root="docs") as files:
        assert files.read("docs/in.md") == b"one"
        assert set(files.left_out) == {"docs/out.md", "docs/absolute.md"}


def test_without_root_the_generator_config_names_the_docs_folder(repo, opened):
    repo.commit({"mkdocs.yml": "site_name: X\ndocs_dir: manual\n", "manual/index.md": "# Home"})
    with opened(repo.url) as found, opened(repo.url, root="/") as given:
        assert (found.root, given.root) == ("manual", "")


def test_an_unreachable_repository_is_an_error_unless_the_last_fetch_will_do(repo, texts):
    texts(repo.url)
    shutil.rmtree(repo.path)
    with pytest.raises(DocshellError, match=r"Cannot fetch file:.*Check the URL"):
        texts(repo.url)
    assert texts(repo.url, reuse=True) == {"a.md": "one"}


@pytest.mark.parametrize(
    ("ref", "message"),
    [
        ("main", "has no 'main'. Set ref to a branch"),
        ("--upload-pack=true", "is not a branch"),
        ("trunk:refs/heads/x", "is not a branch"),
    ],
)
def test_a_wrong_ref_is_named(repo, texts, ref, message):
    with pytest.raises(DocshellError, match=message):
        texts(repo.url, ref=ref)


def test_other_transports_are_refused(texts):
    with pytest.raises(DocshellError, match="starts with one of"):
        texts("s3://bucket/docs")


def test_credentials_come_from_git(repo, host, texts, tmp_path):
    with pytest.raises(DocshellError, match=r"private or does not exist.*credentials"):
        texts(f"{host}/repo")
    (tmp_path / "credentials").write_text(host.replace("//", "//reader:s3cret@") + "\n")
    repo.git("config", "--global", "credential.helper", f"store --file={tmp_path}/credentials")
    assert texts(f"{host}/repo") == {"a.md": "one"}


def test_credentials_in_the_url_are_neither_logged_nor_stored(host, texts, cache, caplog):
    caplog.set_level(logging.DEBUG)
    assert texts(host.replace("//", "//reader:s3cret@") + "/repo") == {"a.md": "one"}
    said = ""
    for user, name in [
        ("reader:s3cret", "nothing"),
        ("reader:s3cret2", "repo"),
        ("s3cret", "repo"),
    ]:
        url = f"{host.replace('//', f'//{user}@')}/{name}"
        with pytest.raises(DocshellError, match=r"Cannot (fetch|read)") as error:
            texts(url)
        assert "\n" not in str(error.value)
        said += "".join(traceback.format_exception(error.value))
    stored = b"".join(file.read_bytes() for file in cache.rglob("*") if file.is_file())
    assert "s3cret" not in said + caplog.text + stored.decode("latin-1")


@pytest.mark.parametrize(
    ("path", "fix"),
    [
        ("/docs", "HTTP 404 Not Found. Check the URL"),
        ("/team/repo/tree/main/docs/en", '/team/repo", ref = "main" and root = "docs/en"'),
    ],
)
def test_an_address_from_the_browser_names_the_fix(texts, path, fix):
    with website() as site, pytest.raises(DocshellError, match=fix):
        texts(site.url + path)


def test_a_fetch_that_hangs_is_ended(texts, monkeypatch):
    monkeypatch.setattr("ingest.sources.git.FETCH_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://me:s3cret@127.0.0.1:{silent.getsockname()[1]}/repo.git"
        with pytest.raises(DocshellError, match=r"no end after 0\.3 s") as error:
            texts(url)
    assert "s3cret" not in str(error.value)
