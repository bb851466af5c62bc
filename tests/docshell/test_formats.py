"""What an earlier version stored still opens, whole. Add a new archive for each new format."""

import zipfile
from pathlib import Path

from tests.support.site import serving


def test_a_data_folder_of_format_1_is_served(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("format-1.zip")).extractall(tmp_path)
    (tmp_path / "docshell.toml").write_text(
        '[[sources]]\nlocation = "gone"\n[chat]\nretention_days = 36500'
    )
    with serving(tmp_path, "--no-sync") as site:
        assert site.sh("grep -r is /", "staff")["stdout"] == (
            "/internal/plan.md:The codename is zanzibar.\n"
        )
        assert site.sh("cat wicks.md internal/plan.md")["stdout"] == (
            "# Wicks\n\n## Trimming\n\nTrim the wick to six millimetres.\n"
        )
        assert "#trimming" in site.sh("toc wicks.md")["stdout"]

        reader = site.headers(user="reader")
        [listed] = site.client.get("/conversations", headers=reader).json()
        [turn] = site.client.get(f"/conversations/{listed['id']}", headers=reader).json()["turns"]
        assert (turn["question"], turn["vote"]) == ("How short is a wick?", 1)
        assert "six millimetres" in turn["citations"][0]["text"]
