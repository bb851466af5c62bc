"""A folder of pages, its settings and its store, synced in process."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from ingest.rollback import roll_back
from ingest.settings import IngestSettings
from ingest.sync import Syncer
from store.page import PUBLIC, allows
from store.store import Store, open_store
from store.writer import Writer
from tests.support.records import Mortal
from tests.support.site import write_pages


def page(name, sections=1):
    """Text that no other page has, in one chunk a section."""
    body = "".join(
        f"\n## Part {n}\n\n{' '.join(f'{name} part{n} word{w}' for w in range(30))}.\n"
        for n in range(sections)
    )
    return f"# About {name}\n{body}"


def pages(*names):
    return {f"/{name}.md": page(name.replace("/", " ")) for name in names}


class Project:
    def __init__(self, folder, embedder, records=None, **tables):
        """With `records`, the store is those and not the one that the settings name."""
        self.docs, self.data = folder / "docs", folder / "data"
        self.docs.mkdir(parents=True, exist_ok=True)
        self.embedder, self.records = embedder, records
        self.tables = {"sources": [{"location": str(self.docs)}], "embedding": embedder.settings}
        self.tables.update(tables)
        self.said, self.notices = [], []
        self.syncer = self.new_syncer()

    def settings(self):
        return IngestSettings(**self.tables)

    def open(self, *_):
        """A store with nothing cached, as another process has."""
        settings = self.settings().store
        if self.records:
            return Store(self.records, settings, None if settings.url else self.data)
        return open_store(settings, self.data)

    def new_syncer(self, wrap=lambda records: records, **hooks):
        def opener(*_):
            store = self.open()
            return Store(wrap(store.records), store.settings, store.local)

        hooks.setdefault("notify", lambda: self.notices.append(self.open().head()))
        return Syncer(self.data, self.settings, say=self.said.append, opener=opener, **hooks)

    def mortal_syncer(self, writes):
        return self.new_syncer(lambda records: Mortal(records, writes))

    def write(self, texts):
        write_pages(self.docs, texts)

    def move(self, old, new):
        (self.docs / new[1:]).parent.mkdir(parents=True, exist_ok=True)
        (self.docs / old[1:]).rename(self.docs / new[1:])

    def remove(self, *paths):
        for file in (self.docs / path[1:] for path in paths):
            shutil.rmtree(file) if file.is_dir() else file.unlink()

    def sync(self, texts=None, **flags):
        self.write(texts or {})
        return self.syncer.run(**flags)

    def roll_back(self, revision=None):
        writer = Writer(self.open(), self.settings().sync.keep)
        with writer.locked():
            return roll_back(writer, self.settings(), revision)

    def tree(self):
        store = self.open()
        return store.tree(store.head())

    def served(self, *groups):
        """The text of each page that these groups may read. Fails if the head is not whole."""
        store = self.open()
        with store.reading():
            if not store.head():
                return {}
            tree = store.tree(store.head())
            ids = sorted(tree.chunk_ids)
            chunks = dict(zip(ids, store.chunks(tree, ids), strict=True))
            assert len(store.vectors(tree, ids)) == len(ids)
        return {
            path: "".join(chunks[id].text for id in each.chunks)
            for path, each in tree.pages.items()
            if allows(each.access, {PUBLIC, *groups})
        }

    def record_counts(self):
        records = self.open().records
        return {name: len(records.ids(name)) for name in records.collections()}

    @contextmanager
    def stuck_sync(self, syncer=None):
        """A sync that waits in the embedder until the block ends. Yields its future."""
        reached, go = Event(), Event()

        def before(_):
            reached.set()
            go.wait(60)

        self.embedder.before = before
        with ThreadPoolExecutor() as pool:
            future = pool.submit((syncer or self.syncer).run)
            try:
                assert reached.wait(60)
                self.embedder.before = lambda _: None
                yield future
            finally:
                go.set()
