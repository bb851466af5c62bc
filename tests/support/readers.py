"""Readers that hammer servers, and pages by which they can tell a mix of two revisions."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

PAGES = 6


def generation(number):
    return {f"/p{n}.md": f"# Page {n}\n\nThis is marker gen{number}x.\n" for n in range(PAGES)}


@contextmanager
def hammering(*sites):
    """Yields the generations read so far. Fails on an error, a missing page or a mix."""
    done, read, by_revision = threading.Event(), set(), {}

    def check(reply):
        assert reply.status_code == 200, reply.text
        body = reply.json()
        text = body.get("stdout") or "".join(hit["content"] for hit in body["results"])
        numbers = re.findall(r"gen(\d+)x", text)
        assert numbers == numbers[:1] * PAGES, text
        assert by_revision.setdefault(body["revision"], numbers[0]) == numbers[0]
        read.add(int(numbers[0]))

    def hammer(site):
        while not done.wait(0.05):
            check(site.client.post("/exec", json={"command": "cat /*.md"}))
            check(site.client.post("/search", json={"query": "marker", "k": 20}))

    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(hammer, site) for site in sites]
        try:
            yield read
        finally:
            done.set()
            for future in futures:
                future.result()
