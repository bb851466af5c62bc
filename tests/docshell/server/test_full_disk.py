import sys

import psutil
import pytest

from tests.support.site import eventually, serve
from tests.support.syncing import pages


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process")
def test_server_hides_pages_and_says_so_while_its_worker_cannot_write(tmp_path):
    with serve(tmp_path, pages("a", "b", "c")) as site:
        admin = site.headers(admin=True)

        def status():
            return site.client.get("/admin/status", headers=admin).json()

        def failing():
            return "docshell_sync_failing 1.0" in site.client.get("/metrics", headers=admin).text

        eventually(lambda: status()["last_success"])
        [worker] = [
            child
            for child in psutil.Process(site.process.pid).children()
            if "docshell.server.worker_main" in child.cmdline()
        ]
        worker.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
        (site.docs / "b.md").unlink()
        with (tmp_path / "docshell.toml").open("a") as config:
            config.write('[access]\n"/a.md" = ["staff"]\n')
        eventually(lambda: site.sh("ls")["stdout"] == "c.md\n")
        assert site.sh("ls", "staff")["stdout"] == "a.md\nc.md\n"
        message = eventually(lambda: status()["last_error"])["message"]
        assert "space" in message
        assert "delete" not in message
        assert failing()

        worker.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
        site.client.post("/admin/sync", headers=admin)
        eventually(lambda: not failing())
        assert status()["pages"] == 2
        assert site.sh("ls")["stdout"] == "c.md\n"
