"""What a batch has written, so that it replaces nothing else and repeats no work."""

import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dream_engine.batch.results import STORE
from dream_engine.errors import StorageError
from dream_engine.files import make_folder, stamp_of

STAGING = f"{STORE}/unfinished"  # emptied by each run, so a kill leaves no drafts among the outputs


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Keep other runs out, and yield an empty folder for unfinished files."""
    store = make_folder(folder / STORE)
    staging = folder / STAGING
    try:
        lock = FileLock(store / "lock").acquire(timeout=0)
    except Timeout as error:
        raise StorageError(
            f"Another batch is writing to {folder}. Wait, or choose another folder."
        ) from error
    except OSError as error:
        raise StorageError(f"Cannot write to {folder}: {error.strerror}. Choose another place.") from error
    with lock:
        shutil.rmtree(staging, ignore_errors=True)
        for draft in store.glob(".*.part.*"):
            draft.unlink()
        try:
            yield make_folder(staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


class Ledger:
    """A line is added before its file appears, so a kill at any moment leaves no output unaccounted for.

    Outputs go by their names within the folder. A `key` stands for all that an output was made from.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.failures: dict[str, tuple[str, str]] = {}  # by name: the recording's path, and the cause
        self._path = folder / STORE / "ledger-1.jsonl"
        self._written: dict[str, list[dict[str, Any]]] = defaultdict(list)
        try:
            lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        except OSError as error:
            raise StorageError(
                f"Cannot read {self._path}: {error.strerror}. Choose another place."
            ) from error
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # cut short by a kill
                self._enter(json.loads(line))

    def wrote(self, path: Path) -> bool:
        """Whether a real path is, or once was, one of the batch's own files."""
        name = path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else ""
        return name in self._written or name.startswith(f"{STORE}/")

    def key_of(self, name: str) -> str | None:
        """What the file was made from, or None if it is missing, another's, or edited since."""
        if not (entries := self._written.get(name, [])[::-1]):
            return None
        path = self.folder / name
        if not (stamp := stamp_of(path)) or not path.is_file():
            return None
        same = [entry for entry in entries if tuple(entry["stamp"]) == stamp][:1]
        if not same and any(entry["stamp"][0] == stamp[0] for entry in entries):  # copied, perhaps
            digest = _digest(path)
            same = [entry for entry in entries if entry["digest"] == digest]
        if not same and not stamp[0]:
            return "emptied"  # by a power cut, before the system had written it out
        return str(same[0]["key"]) if same else None

    def check_free(self, name: str) -> None:
        path = self.folder / name
        if os.path.lexists(path) and self.key_of(name) is None:
            raise StorageError(f"{path} was not written by this batch, or was edited since. Move it away.")

    def publish(self, name: str, content: bytes | Path, key: str) -> None:
        """Put bytes, or a finished file from `STAGING`, under `name`."""
        self.check_free(name)
        path = self.folder / name
        make_folder(path.parent)
        staged = self.folder / STAGING / "next" if isinstance(content, bytes) else content
        try:
            if isinstance(content, bytes):
                staged.write_bytes(content)
            self._add({"file": name, "stamp": stamp_of(staged), "digest": _digest(staged), "key": key})
            staged.replace(path)
        except OSError as error:
            raise StorageError(
                f"Cannot write {path}: {error.strerror}. Close it if it is open, or free some space."
            ) from error

    def set_failure(self, name: str, source: Path, cause: str | None) -> None:
        if cause or name in self.failures:
            self._add({"failed": name, "source": str(source), "cause": cause})

    def _add(self, entry: dict[str, Any]) -> None:
        try:
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{json.dumps(entry)}")
        except OSError as error:
            raise StorageError(f"Cannot write {self._path}: {error.strerror}. Free some space.") from error
        self._enter(entry)

    def _enter(self, entry: dict[str, Any]) -> None:
        if "file" in entry:
            self._written[entry["file"]].append(entry)
        elif entry["cause"]:
            self.failures[entry["failed"]] = entry["source"], entry["cause"]
        else:
            self.failures.pop(entry["failed"], None)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
