"""A filesystem behind bashkit's C interface, `bashkit.FileSystem.v1`."""

import ctypes as c
import errno
import os
from collections.abc import Callable
from typing import Any

NAME = b"bashkit.FileSystem.v1"
ERROR_KINDS = {errno.ENOENT: 1, errno.EISDIR: 5, errno.ENOTDIR: 6}


class Bytes(c.Structure):
    _fields_ = (("pointer", c.c_void_p), ("length", c.c_size_t))


class Error(c.Structure):
    _fields_ = (("kind", c.c_uint32), ("message", Bytes))


class Metadata(c.Structure):
    _fields_ = (
        ("folder", c.c_uint8), ("size", c.c_uint64), ("mode", c.c_uint32),
        ("modified", c.c_int64), ("modified_nanos", c.c_uint32),
        ("created", c.c_int64), ("created_nanos", c.c_uint32),
    )  # fmt: skip


class FolderEntry(c.Structure):
    _fields_ = (("name", Bytes), ("metadata", Metadata))


class Handle(c.Structure):
    _fields_ = (
        ("version", c.c_uint32), ("reserved", c.c_uint32), ("instance", c.c_void_p),
        ("retain", c.c_void_p), ("release", c.c_void_p), ("functions", c.c_void_p),
    )  # fmt: skip


def _metadata(folder: bool, size: int) -> Metadata:
    return Metadata(folder, size, 0o755 if folder else 0o644)


class CallbackFilesystem:
    """Passes each operation to `ask`, which answers it or raises OSError.

    The operations are "read", "write", "stat" and "list". bashkit takes `capsule`, a PyCapsule.
    """

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask = ask
        self._callbacks: list[Any] = []
        self._lent: dict[int, list[object]] = {}
        """What bashkit is still copying from, by address."""
        refuse, wrap = self._refuse, self._operation
        two_paths, flagged = wrap(refuse, Bytes), wrap(refuse, c.c_bool)
        free = self._pointer(lambda _, lent: self._lent.pop(lent.pointer, None), None, Bytes)
        self._functions = (c.c_void_p * 15)(
            wrap(self._read, c.POINTER(Bytes)),
            wrap(self._write, Bytes),
            wrap(self._write, Bytes),  # append
            flagged,  # mkdir
            flagged,  # remove
            wrap(self._stat, c.POINTER(Metadata)),
            wrap(self._list, c.POINTER(Bytes)),
            wrap(self._exists, c.POINTER(c.c_bool)),
            two_paths,  # rename
            two_paths,  # copy
            two_paths,  # symlink
            wrap(self._read_link, c.POINTER(Bytes)),
            wrap(refuse, c.c_uint32),  # chmod
            free,
            free,
        )
        nothing = self._pointer(lambda _: None, None)
        self._handle = Handle(1, 0, 1, nothing, nothing, c.addressof(self._functions))
        new = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
        self.capsule = new(("PyCapsule_New", c.pythonapi))(c.addressof(self._handle), NAME, None)

    def _pointer(self, function: Callable[..., Any], returns: Any, *takes: Any) -> int | None:
        self._callbacks.append(c.CFUNCTYPE(returns, c.c_void_p, *takes)(function))
        return c.cast(self._callbacks[-1], c.c_void_p).value

    def _operation(self, function: Callable[[str, Any], None], second: Any) -> int | None:
        def guarded(_: int, path: Bytes, argument: Any, error: Any) -> int:
            try:
                function(c.string_at(path.pointer, path.length).decode(), argument)
            except OSError as failure:
                kind = ERROR_KINDS.get(failure.errno or 0, 0)
                error[0] = Error(kind, self._lend(str(failure.strerror).encode()))
                return 1
            except BaseException:
                # No exception may cross into Rust, and ctypes would report success.
                os._exit(1)
            return 0

        return self._pointer(guarded, c.c_uint32, Bytes, second, c.POINTER(Error))

    def _lend(self, data: bytes) -> Bytes:
        buffer = c.create_string_buffer(data)
        self._lent[c.addressof(buffer)] = [buffer]
        return Bytes(c.addressof(buffer), len(data))

    def _read(self, path: str, out: Any) -> None:
        out[0] = self._lend(self._ask("read", path))

    def _write(self, path: str, data: Bytes) -> None:
        self._ask("write", path, c.string_at(data.pointer, data.length) if data.length else b"")

    def _stat(self, path: str, out: Any) -> None:
        out[0] = _metadata(*self._ask("stat", path))

    def _exists(self, path: str, out: Any) -> None:
        try:
            out[0] = bool(self._ask("stat", path))
        except OSError:
            out[0] = False

    def _list(self, path: str, out: Any) -> None:
        listed = self._ask("list", path)
        names = [c.create_string_buffer(name.encode()) for name, _, _ in listed]
        entries = (FolderEntry * (len(listed) + 1))()
        for n, (name, (_, folder, size)) in enumerate(zip(names, listed, strict=True)):
            spelt = Bytes(c.addressof(name), len(name) - 1)
            entries[n] = FolderEntry(spelt, _metadata(folder, size))
        self._lent[c.addressof(entries)] = [entries, names]
        out[0] = Bytes(c.addressof(entries), len(listed))

    def _read_link(self, path: str, out: Any) -> None:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    def _refuse(self, path: str, argument: Any) -> None:
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))
