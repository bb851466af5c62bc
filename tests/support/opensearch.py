"""A real OpenSearch node on loopback."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

SETTINGS = """
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
cluster.routing.allocation.disk.threshold_enabled: false
path.data: {home}/data
path.logs: {home}/logs
"""
# A small heap, and the compiler and collector that start soonest.
JVM = """
-Xms256m
-Xmx256m
-XX:TieredStopAtLevel=1
-XX:+UseSerialGC
-XX:-AlwaysPreTouch
-javaagent:agent/opensearch-agent.jar
"""


@contextmanager
def opensearch_node():
    """Yields its URL. Skips unless DOCSHELL_TEST_OPENSEARCH names a conda environment with it."""
    prefix = os.environ.get("DOCSHELL_TEST_OPENSEARCH")
    if not prefix:
        pytest.skip("DOCSHELL_TEST_OPENSEARCH does not name an OpenSearch installation")
    installed = Path(prefix, "libexec/opensearch")
    (installed / "plugins").mkdir(exist_ok=True)  # conda packages hold no empty folders
    # OpenSearch refuses to run as root, and no other user can enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(installed / "config", home / "config")
        (home / "config/opensearch.yml").write_text(SETTINGS.format(home=home))
        (home / "config/jvm.options").write_text(JVM)
        for path in [home, *home.rglob("*")] if user else ():
            shutil.chown(path, user)
        env = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": f"{prefix}/lib/jvm",
            "OPENSEARCH_PATH_CONF": f"{home}/config",
            "OPENSEARCH_TMPDIR": folder,
        }
        with (home / "output").open("w") as output:
            node = subprocess.Popen(
                [installed / "bin/opensearch"], env=env, user=user, stdout=output, stderr=output
            )
        try:
            ports = home / "logs/http.ports"
            while not ports.exists():
                assert node.poll() is None, (home / "output").read_text()
                time.sleep(0.1)
            url = f"http://{ports.read_text().split()[0]}"
            httpx.get(f"{url}/_cluster/health?wait_for_status=green", timeout=60).raise_for_status()
            yield url
        finally:
            node.kill()
            node.wait()
