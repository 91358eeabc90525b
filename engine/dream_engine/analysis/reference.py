"""How a saved analysis refers to the user's audio file, checks it, and finds it after a move."""

import functools
import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dream_engine.analysis.source import Source
from dream_engine.errors import SourceChangedError, SourceMissingError
from dream_engine.files import PathLike, stamp_of

_MOST_SEARCHED = 20_000  # entries below the saved file's folder


def describe(source: Source, saved: Path) -> dict[str, Any]:
    assert source.sound.path
    file = source.sound.path.resolve()
    size, changed = source.stamp or (0, 0)
    # A file that has changed or moved since it was opened is no reason to lose the user's work.
    # It is then known by its size and time alone.
    digest = _digest(file, size, changed) if stamp_of(file) == (size, changed) else None
    about = {"path": str(file), "size": size, "changed_ns": changed, "sha256": digest}
    with suppress(ValueError):  # on Windows, another drive has no relative path
        about["relative"] = Path(os.path.relpath(file, saved.resolve().parent)).as_posix()
    return about


def find(about: dict[str, Any], saved: Path, given: PathLike | None, allow_changed: bool) -> Path:
    """The audio file: where the user says, where it was, or anywhere in or below the saved file's folder."""
    folder = saved.resolve().parent
    name = Path(about["path"].replace("\\", "/")).name
    places = [Path(given)] if given else [folder / about.get("relative", name), Path(about["path"])]
    places = [place for place in places if place.is_file()]
    for place in itertools.chain(places, () if given else itertools.islice(_below(folder), _MOST_SEARCHED)):
        with suppress(OSError):
            status = place.stat()
            if status.st_size != about["size"]:
                continue
            untouched = status.st_mtime_ns == about["changed_ns"] and (
                place.name == name or not about["sha256"]
            )
            if untouched or _digest(place, status.st_size, status.st_mtime_ns) == about["sha256"]:
                return place
    if not places:
        raise SourceMissingError(
            f"{saved.name} needs the audio file {given or about['path']}, which is not there. "
            "Put the two in one folder, or say where it is."
        )
    if not allow_changed:
        raise SourceChangedError(
            f"{places[0]} is not the audio that {saved.name} was made from. Find the original, or open it anyway."
        )
    return places[0]


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in files)


@functools.lru_cache(16)
def _digest(file: Path, _size: int, _changed: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
