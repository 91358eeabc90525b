"""What is kept of folders of recordings: their candidates, which can be made again, and the settings chosen."""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dream_engine.batch.ledger import Ledger, claimed
from dream_engine.batch.outputs import SUMMARY
from dream_engine.batch.results import STORE
from dream_engine.batch.settings import Settings
from dream_engine.errors import DreamvizError
from dream_engine.files import atomic, cache_folder, data_folder

MOST_BYTES = 500_000_000  # for all folders together
VERSION = 1
_CHOSEN = "channel", "band", "parameters"


def batch_of(folder: Path) -> Path:
    """Where the recordings of a folder are analysed into."""
    return cache_folder("batches") / _key(folder)


def prune(keep: Path) -> None:
    """Drop the batches that have gone unused longest, until all fit `MOST_BYTES`. `keep` stays at any size."""
    batches = []
    for batch in keep.parent.iterdir():
        with suppress(OSError):  # not a batch, or another window has dropped it
            size = sum(file.stat().st_size for file in (batch / STORE).iterdir())
            batches.append((batch == keep, batch.stat().st_mtime, size, batch))
    total = 0
    for kept, _, size, batch in sorted(batches, reverse=True):
        total += size
        if total > MOST_BYTES and not kept:
            with suppress(DreamvizError, OSError):  # it is being analysed, or holds files of the user's
                _drop(batch)


def _drop(batch: Path) -> None:
    with claimed(batch):
        if Ledger(batch).key_of(SUMMARY):
            (batch / SUMMARY).unlink()
        shutil.rmtree(batch / STORE, ignore_errors=True)
    batch.rmdir()


def remember(folder: Path, settings: Settings) -> None:
    """In the data folder, so that the choice outlives the candidates."""
    recipe = settings.recipe()
    with atomic(_choice_file(folder)) as draft:
        about = {"version": VERSION} | {name: recipe[name] for name in _CHOSEN}
        draft.write_text(json.dumps(about), encoding="ascii")


def remembered(folder: Path, usual: Settings) -> Settings:
    """`usual`, with the channel, band and parameters last chosen for the folder, if they suit its model."""
    with suppress(OSError, KeyError, TypeError, ValueError):
        about = json.loads(_choice_file(folder).read_bytes())
        if about["version"] <= VERSION:
            band = about["band"] and tuple(about["band"])
            chosen = replace(usual, channel=about["channel"], band=band, parameters=dict(about["parameters"]))
            chosen.recipe()
            return chosen
    return usual


def _choice_file(folder: Path) -> Path:
    return data_folder("folders") / f"{_key(folder)}.json"


def _key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:20]
