"""Which of a site's plugins may add pages or text. They are programs, so only a build can tell."""

import re
from collections.abc import Iterable

HARMLESS = re.compile(
    r"(?i)search|autorefs|^mkdocstrings$|minify|redirect|social|privacy|optimi[sz]e|offline|typeset"
    r"|^(?:material/)?(?:meta|info)$|^mike$|section-index|awesome-|literate-nav|^git-|lightbox"
    r"|zoom|links?-?validator|htmlproofer|theme|sitemap|seo|feed|rss|llms|cache|emoji|mentions"
    r"|relative-links|github-metadata|sidebar|analytics|katex|mermaid|^(?:links|index)$"
)
"""Those that only change how a site looks or is found, and those that docshell follows."""


def writing(names: Iterable[str]) -> tuple[str, ...]:
    found = (name for name in dict.fromkeys(names) if name and not HARMLESS.search(name))
    return tuple(f"the plugin {name}" for name in found)
