"""Append-only tables of floats. Full pages go to disk, so memory does not grow with a recording."""

import _thread
import tempfile
import threading
import weakref
from typing import IO

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.errors import StorageError
from dream_engine.files import cache_folder

_PAGE_BYTES = 2**17


class Scratch:
    """A nameless file in the user's cache that holds pages. The system frees it when the process ends.

    It is read and written, not mapped: mapped pages would count as resident memory.
    """

    def __init__(self) -> None:
        self.size = 0
        self._file: IO[bytes] | None = None
        self._free: dict[int, list[int]] = {}  # page size -> offsets
        self._lock = threading.Lock()

    def store(self, rows: Floats) -> "Page":
        with self._lock:
            free = self._free.setdefault(rows.nbytes, [])
            offset = free.pop() if free else self.size
            try:
                if not self._file:
                    self._file = tempfile.TemporaryFile(dir=cache_folder("scratch"), buffering=0)  # noqa: SIM115
                    # Freeing hours of pages takes a while, and the last to let go may be a window.
                    weakref.finalize(self, _thread.start_new_thread, self._file.close, ()).atexit = False
                self._file.seek(offset)
                rest = rows.data.cast("B")
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError as error:
                raise StorageError(
                    f"Cannot store the analysis in {cache_folder('scratch')}: {error.strerror}. Free some space."
                ) from error
            self.size = max(self.size, offset + rows.nbytes)
        return Page(offset, free)

    def read(self, offset: int, into: Floats) -> None:
        with self._lock:
            assert self._file
            self._file.seek(offset)
            self._file.readinto(into.data.cast("B"))  # type: ignore[attr-defined]


class Page:
    """A place in the scratch file, which is used again once no table holds it."""

    __slots__ = ("_free", "offset")

    def __init__(self, offset: int, free: list[int]) -> None:
        self.offset, self._free = offset, free

    def __del__(self) -> None:
        self._free.append(self.offset)


class Rows:
    """A table with one writer and any number of readers."""

    def __init__(self, width: int, scratch: Scratch) -> None:
        self.width = width
        self._scratch = scratch
        self._page_rows = max(1, _PAGE_BYTES // (4 * width))
        self._pages: list[Page] = []
        self._tail = np.empty((self._page_rows, width), np.float32)
        self._count = self._forgotten = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._count

    def append(self, rows: Floats) -> None:
        with self._lock:
            while len(rows):
                used = self._count % self._page_rows
                part, rows = rows[: self._page_rows - used], rows[self._page_rows - used :]
                self._tail[used : used + len(part)] = part
                if used + len(part) == self._page_rows:
                    self._pages.append(self._scratch.store(self._tail))
                self._count += len(part)

    def read(self, start: int, stop: int) -> Floats:
        """A copy of the rows from `start` to `stop`, as far as they exist."""
        start, stop = max(start, 0), min(stop, self._count)
        out = rest = np.empty((max(0, stop - start), self.width), np.float32)
        while len(rest):
            page, row = divmod(stop - len(rest), self._page_rows)
            part, rest = rest[: self._page_rows - row], rest[self._page_rows - row :]
            with self._lock:  # page by page, so that reading hours holds up no one else
                if page < self._forgotten:
                    raise IndexError(f"row {start} was forgotten")
                if page < len(self._pages):
                    self._scratch.read(self._pages[page].offset + 4 * self.width * row, part)
                else:
                    part[:] = self._tail[row : row + len(part)]
        return out

    def forget(self, stop: int) -> None:
        """Give up the whole pages before row `stop`, so that their place is used again."""
        with self._lock:
            for page in range(self._forgotten, min(stop // self._page_rows, len(self._pages))):
                self._pages[page], self._forgotten = Page(0, []), page + 1

    def first(self, count: int) -> "Rows":
        """A table that starts with the same `count` rows, sharing their pages."""
        copy = Rows(self.width, self._scratch)
        whole = count // self._page_rows
        copy._pages, copy._count = self._pages[:whole], whole * self._page_rows
        copy.append(self.read(len(copy), count))
        return copy
