"""The generators whose rules docshell does not know, by the names of their configs."""

CONFIGS = {
    "antora.yml": "Antora",
    "antora-playbook.yml": "Antora",
    "_bookdown.yml": "bookdown",
    "Doxyfile": "Doxygen",
    **{f"eleventy.config.{extension}": "Eleventy" for extension in ("js", "cjs", "mjs")},
    ".eleventy.js": "Eleventy",
    **{f"gatsby-config.{extension}": "Gatsby" for extension in ("js", "mjs", "ts")},
    "pelicanconf.py": "Pelican",
    "_pkgdown.yml": "pkgdown",
    "_quarto.yml": "Quarto",
    "writerside.cfg": "Writerside",
}


def problem(generator: str) -> str:
    return (
        f"docshell does not read {generator} projects, so pages may be missing and addresses "
        "wrong. Give the built site as the source: its URL, or the folder that the build writes."
    )
