"""A real Postgres server on loopback, in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.site import eventually, free_port

INITDB = shutil.which("initdb") or max(
    Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
)


@contextmanager
def postgres_server():
    """Its URL, and a connection to it."""
    import psycopg

    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [INITDB, "-N", "-U", "docs", "-A", "trust", "-E", "UTF8", "data"], check=True, **options
        )
        port = free_port()
        program = Path(INITDB).resolve().with_name("postgres")
        command = [program, "-D", "data", "-F", "-k", "", "-h", "127.0.0.1", "-p", str(port)]
        url = f"postgresql://docs@127.0.0.1:{port}/postgres"

        def ready():
            try:
                return psycopg.connect(url, autocommit=True)
            except psycopg.OperationalError:
                return None

        with subprocess.Popen(command, **options) as server:
            try:
                with eventually(ready) as connection:
                    yield url, connection
            finally:
                server.terminate()
