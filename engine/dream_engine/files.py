"""Where files live, and how they are written."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path

from dream_engine.errors import StorageError

PathLike = str | os.PathLike[str]
Stamp = tuple[int, int]  # a file's size, and its time of last change in nanoseconds


def bundled(name: str) -> Path:
    """A file of resources/."""
    return Path(str(resources.files("dreamviz.resources") / name))


def cache_folder(name: str) -> Path:
    """A private folder for what can be recomputed."""
    import platformdirs  # late, as the GPU checks run without it

    return _private(platformdirs.user_cache_path("dreamviz", appauthor=False) / name)


def data_folder(name: str) -> Path:
    """A private folder for what must survive a cleaning of caches."""
    import platformdirs

    return _private(platformdirs.user_data_path("dreamviz", appauthor=False) / name)


def _private(folder: Path) -> Path:
    return make_folder(folder, 0o700)


def make_folder(path: PathLike, mode: int = 0o777) -> Path:
    """The folder, made with its parents if it is not there."""
    folder = Path(path)
    try:
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot create {folder}: {error.strerror}. Make it writable.") from error
    return folder


def stamp_of(path: Path | None) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_size, status.st_mtime_ns)


@contextmanager
def atomic(path: PathLike, *, inputs: Iterable[PathLike | None] = (), durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block has written it whole.

    Refuses to replace any of `inputs`. The temporary name keeps the suffix, which writers read.
    What can be made again after a power cut need not be `durable`, which waits for the disk.
    """
    target = Path(path).resolve()
    if target.exists() and any(i and Path(i).exists() and target.samefile(i) for i in inputs):
        raise StorageError(f"{path} is an input and is never written over. Choose another name.")
    draft = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        draft.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
        try:
            yield draft
            if durable:
                with draft.open("rb+") as written:
                    os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise StorageError(f"Cannot write {path}: {cause}. Choose another place.") from error


class WorkFolder:
    """A private folder in the user's cache. One that a crash leaves behind goes when the next is made."""

    def __init__(self) -> None:
        from filelock import FileLock

        parent = cache_folder("work")
        for left in parent.glob("*.lock"):
            with suppress(OSError), FileLock(left, timeout=0):
                self._delete(left)
        self.path = parent / secrets.token_hex(8)
        self._lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        self._lock.acquire()
        self.path.mkdir(mode=0o700)

    def remove(self) -> None:
        self._lock.release()
        self._delete(self.path.with_suffix(".lock"))

    @staticmethod
    def _delete(lock: Path) -> None:
        shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
        with suppress(OSError):
            lock.unlink()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()
