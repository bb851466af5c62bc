import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import ValidationError

from ui.routes import routes
from ui.settings import UiSettings


def client(origins=(), **settings):
    app = FastAPI()
    app.include_router(routes(UiSettings(**settings), origins))
    return TestClient(app)


def test_only_the_chat_may_be_framed_and_only_by_listed_origins():
    site = client(["https://docs.example.com"])
    chat, admin = (site.get(path).headers["Content-Security-Policy"] for path in ("/", "/admin"))
    assert chat.startswith("default-src 'none'; script-src 'self';")
    assert chat.endswith("frame-ancestors 'self' https://docs.example.com")
    assert admin.endswith("frame-ancestors 'none'")
    assert "unsafe" not in chat + admin


def test_settings_stay_text_in_the_page():
    site = client(name="<b>$A</b>", starters=['"><script>'])
    page = site.get("/").text
    assert site.get("/starters").json() == ['"><script>']
    assert "<title>&lt;b&gt;$A&lt;/b&gt;</title>" in page
    assert "<script>" not in page


def test_the_owners_logo_is_served(tmp_path):
    (tmp_path / "logo.PNG").write_bytes(b"picture")
    logo = client(logo=tmp_path / "logo.PNG").get("/static/logo")
    assert (logo.content, logo.headers["Content-Type"]) == (b"picture", "image/png")


def test_static_files_are_revalidated_and_nothing_else_is_served():
    site = client()
    script = site.get("/static/js/app.js")
    again = site.get("/static/js/app.js", headers={"If-None-Match": script.headers["ETag"]})
    assert (script.headers["Cache-Control"], again.status_code) == ("no-cache", 304)
    for path in ("js", "missing.js", "%2e%2e/routes.py", "%00"):
        assert site.get(f"/static/{path}").status_code == 404


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"accent": "red; color: blue"}, "in hex"),
        ({"logo": "https://example.com/logo.png"}, "path of a file"),
        ({"logo": "logo.pdf"}, "image file"),
        ({"support_url": "javascript:help()"}, "mailto:"),
    ],
)
def test_a_bad_setting_names_its_fix(settings, fix):
    with pytest.raises(ValidationError, match=fix):
        UiSettings(**settings)
