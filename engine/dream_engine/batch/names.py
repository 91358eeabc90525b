"""Which recordings a batch is given, and what it calls each in its folder."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dream_engine.audio.discover import find_audio
from dream_engine.batch.ledger import Ledger
from dream_engine.batch.results import STORE, Result, is_batch
from dream_engine.batch.settings import OUTPUTS
from dream_engine.errors import AudioError
from dream_engine.files import PathLike, stamp_of

_LONGEST = 220  # bytes of a name, which leaves room for a number and an output's suffix


class Group(NamedTuple):
    """The recordings of one folder, or all those that were given singly."""

    top: str  # the folder that they go under, if any
    places: dict[Path, str]  # each one's real path, and where it is within the group


def find_sources(paths: Iterable[PathLike], ledger: Ledger) -> list[Group]:
    """Without the batch's own files, which a folder or a shell's * may bring. Raises if nothing is left."""
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (a link keeps its own name)
    missing = [path for path in given if not stamp_of(path)]
    if missing and missing == given:
        raise AudioError(f"{missing[0]} does not exist. Check the name and the folder.")

    def group(top: str, places: Mapping[Path, str]) -> Group:
        real = {_real(file): place for file, place in places.items()}
        return Group(top, {file: place for file, place in real.items() if not ledger.wrote(file)})

    groups, singles = [], []
    for path in given:
        if path not in missing and path.is_dir():
            files = [file for file in find_audio([path]) if not _is_clip(file, path)]
            top = "" if _real(path) == ledger.folder else path.name  # outputs then lie beside the recordings
            groups.append(group(top, {file: file.relative_to(path).as_posix() for file in files}))
        else:
            singles.append(path)
    levels = zip(*(file.parent.parts for file in singles), strict=False)
    shared = max(1, len(list(takewhile(lambda level: len(set(level)) == 1, levels))))
    groups.append(group("", {file: "/".join(file.parts[shared:]) for file in singles}))
    if not any(group.places for group in groups):
        raise AudioError(f"There is no audio in {', '.join(map(str, given[:3]))}. Choose another folder.")
    return groups


def moved(groups: Iterable[Group], known: Mapping[Path, str], results: Iterable[Result]) -> dict[Path, str]:
    """The names of results whose recordings have left their place, and are now among these."""
    lost = {(each.source.name, each.stamp): each.name for each in results if not stamp_of(each.source)}
    new = {source for group in groups for source in group.places if lost and source not in known}
    return {
        source: lost.pop((source.name, stamp))
        for source in sorted(new)
        if (stamp := stamp_of(source)) and (source.name, stamp) in lost
    }


def name_sources(groups: Iterable[Group], known: Mapping[Path, str]) -> dict[Path, str]:
    """A name for each recording that mirrors its place, and is no other's. `known` ones keep theirs."""
    names: dict[Path, str] = {}
    taken = {_folded(name) for name in known.values()}
    for top, places in groups:
        names |= {source: known[source] for source in places if source in known}
        new = {source: place for source, place in places.items() if source not in names}
        # A second folder of the same name stays together, under a number.
        tops = (_numbered(top, number) for number in count(1))
        top = top and next(t for t in tops if taken.isdisjoint(_folded(f"{t}/{p}") for p in new.values()))
        for source, place in new.items():
            wanted = PurePosixPath(top, place)
            stem = wanted.stem.encode(errors="replace")[:_LONGEST].decode(errors="ignore").replace("?", "_")
            choices = (str(wanted.with_stem(_numbered(stem, number))) for number in count(1))
            names[source] = next(name for name in choices if _folded(name) not in taken)
            taken.add(_folded(names[source]))
    return names


def _is_clip(file: Path, root: Path) -> bool:
    """Clips are the only audio that a batch writes. Another batch's count if their folder is given by name."""
    folders = file.relative_to(root).parts[:-1]
    alike = STORE in folders or (bool(folders) and folders[-1].endswith(OUTPUTS["clips"]))
    return alike and any(map(is_batch, file.parents))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


def _folded(name: str) -> str:
    """The same for names that macOS or Windows would take for one file."""
    return unicodedata.normalize("NFC", name).casefold()
