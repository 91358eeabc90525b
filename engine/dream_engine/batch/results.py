"""Each recording's candidates, as a batch keeps them in its folder."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from dream_engine.batch.settings import Settings
from dream_engine.errors import StorageError
from dream_engine.events.detection import Findings
from dream_engine.files import PathLike, Stamp, atomic, make_folder, stamp_of

STORE = "dreamviz-batch"  # the subfolder for all that is not meant for people
VERSION = 1


@dataclass(frozen=True, eq=False)
class Result:
    folder: Path  # of the batch
    name: str  # unique in the batch, with a slash after each folder
    source: Path  # where the recording is, or was last seen
    stamp: Stamp
    duration: float  # seconds
    start: datetime | None
    findings: Findings
    recipe: dict[str, Any]  # see `Settings.recipe`
    sensitivity: float  # of the events last written
    notes: tuple[str, ...] = ()  # damage, and sound above the model's hearing

    @property
    def settings(self) -> Settings:
        """To open the recording as it was analysed. The model is the batch's own copy."""
        band = self.recipe["band"]
        return Settings(
            model_path(self.folder, self.recipe["model"]),
            self.recipe["parameters"],
            self.recipe["channel"],
            band and (band[0], band[1]),
            self.sensitivity,
        )

    @property
    def changed(self) -> bool:
        """Whether the recording is gone, or is no longer the one that was analysed."""
        return stamp_of(self.source) != self.stamp

    def save(self) -> None:
        try:
            relative = Path(os.path.relpath(self.source, self.folder)).as_posix()
        except ValueError:  # on another drive
            relative = str(self.source)
        about = {
            "version": VERSION,
            "name": self.name,
            "absolute": str(self.source),
            "relative": relative,
            "stamp": self.stamp,
            "duration": self.duration,
            "start": self.start and self.start.isoformat(),
            "recipe": self.recipe,
            "sensitivity": self.sensitivity,
            "notes": self.notes,
        }
        packed = io.BytesIO()  # as a zip file is written in many small steps
        np.savez(
            packed,
            allow_pickle=False,
            about=np.array(json.dumps(about).encode()),
            **self.findings.to_arrays(),
        )
        stem = hashlib.sha256(os.fsencode(self.name)).hexdigest()[:20]
        with atomic(make_folder(self.folder / STORE) / f"{stem}.npz", durable=False) as draft:
            draft.write_bytes(packed.getbuffer())


def model_path(folder: Path, digest: str) -> Path:
    return folder / STORE / f"model-{digest[:12]}.safetensors"


def is_batch(folder: PathLike) -> bool:
    """Whether a batch has written to this folder."""
    return (Path(folder) / STORE).is_dir()


def read_results(folder: PathLike, damaged: Callable[[Path], object] = lambda path: None) -> list[Result]:
    """In order of name. One that cannot be read is left out, and `damaged` hears of its file."""
    if not is_batch(folder):
        raise StorageError(f"{folder} holds no results. Make them with: dreamviz analyze PATH --out DIR")
    root, results = Path(folder).resolve(), []
    for path in (root / STORE).glob("[0-9a-f]*.npz"):
        try:
            results.append(_read(path, root))
        except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            damaged(path)
    return sorted(results, key=lambda result: result.name)


def _read(path: Path, folder: Path) -> Result:
    with path.open("rb") as file, np.load(file) as arrays:
        about = json.loads(arrays["about"].item())
        if about["version"] > VERSION:
            raise StorageError(f"{folder} was written by a newer dreamviz. Update dreamviz.")
        try:
            findings = Findings.from_arrays(arrays)
        except StorageError as error:
            raise ValueError(error) from error
    name, (size, changed) = about["name"], about["stamp"]
    if Path(name).anchor or ".." in Path(name).parts:  # outputs are written under this name
        raise ValueError(name)
    # The relative path first: it holds when the results were moved or copied along with the recordings.
    places = [Path(os.path.normpath(folder / about["relative"])), Path(about["absolute"])]
    same = [place for place in places if stamp_of(place) == (size, changed)]
    source = next((place for place in (*same, *places) if stamp_of(place)), places[1])
    start = datetime.fromisoformat(about["start"]) if about["start"] else None
    return Result(
        *(folder, name, source, (size, changed), float(about["duration"]), start, findings),
        *(dict(about["recipe"]), float(about["sensitivity"]), tuple(about["notes"])),
    )
