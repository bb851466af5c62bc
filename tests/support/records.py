"""Records in memory, for tests of many syncs, and records that die at a chosen write."""

import threading
from contextlib import nullcontext


class MemoryRecords:
    """Held to the same contract as the databases."""

    def __init__(self):
        self._rows = {}
        self._mutex = threading.Lock()

    def session(self):
        return nullcontext()

    def collections(self):
        return list(self._rows)

    def drop(self, collection):
        self._rows.pop(collection, None)

    def ids(self, collection):
        return set(self._rows.get(collection, ()))

    def get(self, collection, ids):
        return self._column(collection, ids, 0)

    def vectors(self, collection, ids, verify=False):
        return self._column(collection, ids, 1)

    def put(self, collection, records, epoch, vectors=None):
        for n, record in enumerate(records):
            vector = None if vectors is None else vectors[n]
            self._rows.setdefault(collection, {})[record.id] = record, vector, epoch

    def add(self, collection, record, epoch):
        self._rows.setdefault(collection, {}).setdefault(record.id, (record, None, epoch))

    def delete(self, collection, ids, epoch):
        rows = self._rows.get(collection, {})
        with self._mutex:
            for id in ids:
                if id in rows and rows[id][2] <= epoch:
                    del rows[id]

    def _column(self, collection, ids, column):
        rows = dict(self._rows.get(collection, {}))
        return {id: rows[id][column] for id in ids if id in rows}


class Crash(BaseException):
    """No handler of the product's catches it."""


class Mortal:
    """Passes so many writes on, then half of the next, then none."""

    def __init__(self, records, writes):
        self._records = records
        self._left = writes

    def __getattr__(self, name):
        method = getattr(self._records, name)

        def write(collection, *args):
            if name in ("put", "delete") and not args[0]:
                return
            self._left -= 1
            if self._left == -1 and name in ("put", "delete"):
                method(collection, args[0][: len(args[0]) // 2], *args[1:2], *halved(args[2:]))
            if self._left < 0:
                raise Crash
            method(collection, *args)

        return write if name in ("put", "add", "delete", "drop") else method


def halved(values):
    return [value[: len(value) // 2] for value in values]
