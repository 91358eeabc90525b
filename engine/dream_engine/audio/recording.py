"""Live audio in a private scratch file, which outlives a crash."""

import json
import os
import secrets
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from io import FileIO
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock

from dream_engine.arrays import Floats
from dream_engine.audio.sound import block_sizes, check_format, full_scale, quantise
from dream_engine.errors import AudioError, StorageError
from dream_engine.files import atomic, data_folder

# The samples follow as 16-bit integers. Their count is the file's size, so nothing is ever left unfinished.
_HEADER = struct.Struct("<8sIId")  # magic, version, sample rate, start as Unix time
_MAGIC = b"DREAMREC"
_VERSION = 1
_SAMPLE = np.dtype("<i2")


class Recording:
    """A mono Sound that grows. It belongs to this process until `close` or `discard`."""

    name = "Microphone"
    path: Path | None = None
    channels = 1

    def __init__(self, sample_rate: int) -> None:
        self.sample_rate = check_format(self.name, sample_rate, self.channels)
        self.started = datetime.now().astimezone()
        self.length = 0
        file = data_folder("recordings") / f"{self.started:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.pcm"
        try:
            self._claim(file)
            self._writer: FileIO | None = FileIO(
                file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)
            )
            self._write(_HEADER.pack(_MAGIC, _VERSION, self.sample_rate, self.started.timestamp()))
        except OSError as error:
            self.discard()
            raise self._cannot_write(error) from error

    def _claim(self, file: Path) -> None:
        self.problems: list[str] = []
        self.notes: dict[str, Any] = {}
        self._file, self._sidecar = file, file.with_suffix(".json")
        self._writer = None
        self._writing, self._noting = threading.Lock(), threading.Lock()
        self._discarded = False
        self._newest = 0, np.empty(0, np.float32)  # where the last append began, and its samples
        self._claimed = FileLock(file.with_suffix(".lock"), mode=0o600, thread_local=False)
        self._claimed.acquire(blocking=False)

    @classmethod
    def abandoned(cls) -> list[Self]:
        """The recordings that no running process holds, oldest first. They are now held by this one."""
        found = []
        for file in sorted(data_folder("recordings").glob("*.pcm")):
            recording = cls.__new__(cls)
            try:
                recording._claim(file)
                if file.stat().st_size < _HEADER.size + _SAMPLE.itemsize:
                    recording.discard()
                else:
                    recording._load()
                    found.append(recording)
            except (OSError, ValueError, AudioError):  # held, or of a newer version: not ours to touch
                recording.close()
        return sorted(found, key=lambda recording: recording.started)

    @property
    def writable(self) -> bool:
        """False once closed, and for one that another process left."""
        return self._writer is not None and not self._writer.closed

    def append(self, samples: Floats) -> Floats:
        """Store (n,) samples in 16 bits, and return them as they will be read back.

        Raises StorageError if they do not fit. What was stored before stays.
        """
        stored = quantise(samples, 16).astype(_SAMPLE)
        with self._writing:
            try:
                self._write(stored.tobytes())
            except OSError as error:
                raise self._cannot_write(error) from error
            self._newest = self.length, full_scale(stored)
            self.length += len(stored)
            return self._newest[1]

    def blocks(self, start: int = 0) -> Iterator[Floats]:
        """See `Sound.blocks`. Ends when it has caught up with the recording."""
        position = max(start, 0)
        for size in block_sizes(self.channels):
            count = min(size, self.length - position)
            if count <= 0:
                return
            samples = self._read(position, count)
            if not len(samples):
                return
            position += len(samples)
            yield samples[:, None]

    def keep_notes(self, notes: dict[str, Any]) -> None:
        """Store `notes`, which must fit JSON, beside the audio in place of the earlier ones."""
        text = json.dumps({"version": _VERSION, "notes": notes})
        with self._noting:
            self.notes = notes  # even if the disk has no room for them
            if not self._discarded:
                with atomic(self._sidecar) as draft:
                    draft.chmod(0o600)
                    draft.write_text(text, encoding="utf-8")

    def close(self) -> None:
        """Stop writing, and leave the file for `abandoned` to find. It can still be read."""
        with self._writing:
            if self._writer:
                self._writer.close()
            self._claimed.release()

    def discard(self) -> None:
        """Delete the audio and the notes."""
        with self._writing, self._noting:
            self._discarded, self.length = True, 0
            if self._writer:
                self._writer.close()
            try:
                self._file.unlink(missing_ok=True)
                self._sidecar.unlink(missing_ok=True)
            except OSError as error:
                raise StorageError(
                    f"Cannot delete {self._file}: {error.strerror}. Delete it there."
                ) from error
            finally:
                self._claimed.release()
            with suppress(OSError):
                Path(self._claimed.lock_file).unlink()

    def _load(self) -> None:
        with self._file.open("rb") as file:
            magic, version, rate, started = _HEADER.unpack(file.read(_HEADER.size))
        if (magic, version) != (_MAGIC, _VERSION):
            raise ValueError("not a recording of this version")
        self.sample_rate = check_format(self.name, rate, self.channels)
        self.started = datetime.fromtimestamp(started).astimezone()
        self.length = (self._file.stat().st_size - _HEADER.size) // _SAMPLE.itemsize
        if not self._sidecar.exists():
            return
        with suppress(OSError, ValueError):
            match json.loads(self._sidecar.read_bytes()):
                case {"version": version, "notes": dict(notes)} if version == _VERSION:
                    self.notes = notes
                    return
        self.problems.append("The changes made during this recording cannot be read. Its audio is whole.")

    def _read(self, start: int, count: int) -> Floats:
        first, newest = self._newest
        if start >= first and len(newest):  # a live reader asks for nothing else
            return newest[start - first :][:count].copy()
        try:  # opened anew each time, since Windows cannot delete an open file
            return full_scale(np.fromfile(self._file, _SAMPLE, count, offset=_offset(start)))
        except OSError as error:
            raise AudioError(f"Cannot read the recording {self._file}: {error.strerror}.") from error

    def _write(self, data: bytes) -> None:
        """All of `data` or none of it, straight to the operating system."""
        if not self._writer or self._writer.closed:
            raise StorageError("The recording has ended. Start a new one.")
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._writer.write(rest) :]
        except OSError:
            self._writer.seek(len(rest) - len(data), os.SEEK_CUR)
            self._writer.truncate()
            raise

    def _cannot_write(self, error: OSError) -> StorageError:
        return StorageError(
            f"Cannot record to {self._file.parent}: {error.strerror}. "
            "What was recorded is kept; free some space to record more."
        )


def _offset(sample: int) -> int:
    return _HEADER.size + sample * _SAMPLE.itemsize
