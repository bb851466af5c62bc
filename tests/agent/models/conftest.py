import pytest

from tests.support.providers.server import provider_server


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own-key")
    # Keeps boto3 from looking for credentials anywhere but here.
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "own-key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    with provider_server() as server:
        yield server
