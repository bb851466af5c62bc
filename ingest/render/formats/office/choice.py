"""Which office files are pages. None has a place for a marker, so a doubtful one is left out."""

import posixpath
from importlib.util import find_spec

from ingest.files import extension, under
from ingest.render.reading.catalog import Catalog
from ingest.values import word_set

SHEETS = word_set("xlsx xlsm csv")
OLD = word_set("doc xls ppt")
SUFFIXES = tuple(f".{name}" for name in (*SHEETS, *OLD, "docx", "pptx"))
LIBRARIES = ("docx", "pptx", "openpyxl", "xlfmt")
DATA_FOLDERS = word_set("data _data datasets examples fixtures test testdata tests vendor")

NO_EXTRA = 'office file (pip install "docshell[office]" reads them)'
OLD_FORMAT = "old office format"
ATTACHMENT = "data or attachment"
LOCK_FILE = "office lock file"


def left_out(catalog: Catalog) -> dict[str, str]:
    """The office files among the catalog's pages that are not to be read, each with the reason."""
    names = [name for name in catalog.pages if name.lower().endswith(SUFFIXES)]
    if not names:
        return {}
    bases = {site.base for site in map(catalog.site, catalog.pages) if site.name}
    # A config that is broken, or of a generator that is not read, still shows that a site is there.
    bases |= set(map(posixpath.dirname, catalog.configs.problems))
    reasons = {name: _reason(name, catalog, bases) for name in names}
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(name: str, catalog: Catalog, bases: set[str]) -> str:
    if posixpath.basename(name).startswith("~$"):
        return LOCK_FILE
    if catalog.named(name):
        if extension(name) == "csv":
            return ""  # It is served as it is written, which needs no extra.
    elif _is_attachment(name, catalog, bases):
        return ATTACHMENT
    if extension(name) in OLD:
        return OLD_FORMAT
    # CSV needs no library, but it waits for the extra too: an upgrade must publish no data.
    return "" if all(map(find_spec, LIBRARIES)) else NO_EXTRA


def _is_attachment(name: str, catalog: Catalog, bases: set[str]) -> bool:
    if extension(name) in SHEETS:
        folders = catalog.paths.relative(name).lower().split("/")[:-1]
        return bool(bases) or not DATA_FOLDERS.isdisjoint(folders)
    return bool(catalog.site(name).name) or any(under(name, base) for base in bases)
