import errno
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from store.errors import DocshellError
from tests.support.site import DOCSHELL, eventually, serve

PAGES = {
    "keys.md": "# Keys\n\nRotate keys monthly.\n",
    "指南/ports.md": "# Ports\n\nTCP/IP keys use port 80.\n",
    "news.md": "# News\n\nOld.\n",
    "internal/pay.md": "# Pay\n\nSecret keys.\n",
}
ACCESS = '[access]\n"/internal" = ["staff"]'

pytestmark = pytest.mark.skipif(
    not (shutil.which("fusermount3") and shutil.which("rg") and os.access("/dev/fuse", os.W_OK)),
    reason="needs fuse3, ripgrep and /dev/fuse",
)


@contextmanager
def mounted(site, name, *options):
    folder = site.folder / name
    command = [*DOCSHELL, "mount", name, *options]
    with subprocess.Popen(command, cwd=site.folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            for line in process.stderr:
                said += line
                if line.startswith("Mounted"):
                    break
            if "Operation not permitted" in said:
                pytest.skip("this machine does not allow FUSE mounts")
            assert os.path.ismount(folder), said
            yield folder
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0 and list(folder.iterdir()) == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("site"), PAGES, ACCESS) as site:
        yield site


@pytest.fixture(scope="module")
def public(site):
    with mounted(site, "public") as folder:
        yield folder


def output(folder, *command):
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_rg_and_cat_see_the_view_and_nothing_else(public):
    found = output(public, "rg", "-n", "--hidden", "--sort=path", "keys", ".")
    assert found == "./keys.md:3:Rotate keys monthly.\n./指南/ports.md:3:TCP/IP keys use port 80.\n"
    assert output(public, "rg", "-c", "keys", "keys.md") == "1\n"
    assert output(public, "cat", "指南/ports.md") == PAGES["指南/ports.md"]
    assert (public / "keys.md").stat().st_size == len(PAGES["keys.md"])
    assert not (public / "internal").exists() and not (public / "internal/pay.md").exists()


def test_a_group_sees_its_pages_and_ctrl_c_unmounts(site):
    with mounted(site, "staff", "--as", "staff") as folder:
        assert output(folder, "rg", "-l", "Secret", ".") == "./internal/pay.md\n"


def test_reading_a_query_gives_the_receipt(site, public):
    receipt = json.loads(output(public, "cat", ".search/secret TCP%2FIP keys"))
    served = site.client.post("/search", json={"query": "secret TCP/IP keys"}).json()
    assert receipt["query"] == served["query"] and receipt["revision"] == served["revision"]
    assert [hit["file"] for hit in receipt["results"]] == [hit["file"] for hit in served["results"]]
    with pytest.raises(OSError, match="Invalid argument"):
        (public / ".search" / " ").read_text()


def test_nothing_can_be_changed(public):
    for change in ((public / "keys.md").unlink, (public / "a").mkdir, (public / "a.md").touch):
        with pytest.raises(OSError) as refused:
            change()
        assert refused.value.errno == errno.EROFS


def test_it_follows_a_sync_while_an_open_file_keeps_its_text(site, public):
    new = "# News\n\nA new and much longer story.\n"
    with (public / "news.md").open("rb", buffering=0) as opened:
        start = opened.read(3)
        (site.docs / "news.md").write_text(new)
        eventually(lambda: output(public, "cat", "news.md") != PAGES["news.md"])
        assert output(public, "cat", "news.md") == new
        assert (start + opened.read()).decode() == PAGES["news.md"]
    (site.docs / "news.md").unlink()
    eventually(lambda: "news.md" not in os.listdir(public))
    assert not (public / "news.md").exists()


@pytest.mark.parametrize(("folder", "message"), [("docs/view", "inside"), (".", "not empty")])
def test_a_folder_that_would_hide_or_feed_the_docs_is_refused(site, folder, message):
    ran = site.cli("mount", folder)
    assert ran.returncode == 1 and message in ran.stderr


def test_a_failure_to_mount_says_so(tmp_path):
    from docshell.integrations.mount import DocsFiles, serve_files

    with pytest.raises(DocshellError, match="Cannot mount"):
        serve_files(DocsFiles(lambda: None, pytest.fail), str(tmp_path / "missing"))
