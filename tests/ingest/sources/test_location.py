import pytest

from ingest.settings import SourceSettings
from ingest.sources.location import kind, shown


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("https://me:secret@host/a.git", "https://host/a.git"),
        ("https://secret@host:8443/a.git", "https://host:8443/a.git"),
        ("https://me:se@cret@host/a.git", "https://host/a.git"),
        ("https://me:se/c?r#et@host/a.git", "https://host/a.git"),
        ("https://me@corp.example:se/cret@host/a.git", "https://host/a.git"),
        ("https://host/llms.txt?token=secret", "https://host/llms.txt"),
        ("https://host:8443/@scope/llms.txt", "https://host:8443/@scope/llms.txt"),
        ("git@host:team/docs.git", "git@host:team/docs.git"),
        ("/srv/docs?/a@b", "/srv/docs?/a@b"),
    ],
)
def test_credentials_are_not_shown(location, expected):
    assert shown(location) == expected


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("docs", "folder"),
        ("git@host:team/docs.git", "git"),
        ("https://host/team/docs", "git or web"),
        ("https://host/team/docs.git", "git"),
        ("file:///srv/docs.txt", "git"),
        ("https://host/docs/llms.txt?x=1", "web"),
        ("https://host/sitemap_index.xml.gz", "web"),
    ],
)
def test_the_location_tells_the_kind(location, expected):
    assert kind(SourceSettings(location=location)) == expected
