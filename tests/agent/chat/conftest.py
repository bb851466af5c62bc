import pytest

from tests.support.postgres import INITDB, postgres_server


@pytest.fixture(scope="package")
def postgres():
    pytest.importorskip("psycopg")
    if not INITDB:
        pytest.skip("Postgres is not installed")
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Of an empty database. None stands for SQLite."""
    if request.param == "sqlite":
        return None
    url, connection = request.getfixturevalue("postgres")
    connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


@pytest.fixture
def chat(database_url):
    """The `[chat]` table, for an empty database."""
    return f'[chat]\ndatabase_url = "{database_url}"\n' if database_url else "[chat]\n"
