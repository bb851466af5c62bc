"""The dates in front matter that keep a page from its readers."""

import re
import time
from datetime import UTC, datetime
from typing import Any

from ingest.render.generators.site import Lookups
from ingest.values import line


def parse(value: Any) -> datetime | None:
    try:
        date = datetime.fromisoformat(re.sub(r" (?=[-+]\d)| [A-Z]{3,4}$", "", line(value)))
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def embargo(published: Any, expires: Any, lookups: Lookups) -> str:
    """Why a page with these dates is not shown now. It is read again when that changes."""
    now = time.time()
    start, end = (date.timestamp() if date else 0 for date in map(parse, (published, expires)))
    lookups.expires = min([lookups.expires, *(at for at in (start, end) if at > now)])
    if start > now:
        return "not yet published"
    return "expired" if end and end <= now else ""
