"""Writes the events of the table for other programs."""

import csv
import io
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dream_engine.exchange.clips import write_clips
from dream_engine.exchange.label import Label
from dream_engine.exchange.label_writing import FORMATS, label_bytes, write_labels
from dream_engine.files import atomic, make_folder
from dream_engine.tables import safe_cell
from dreamviz.review.listing import Listing
from dreamviz.review.notes import REJECTED
from dreamviz.review.sheet import REJECTED_ENTRY, Sheet


class Part(NamedTuple):
    """The events of one recording."""

    sheet: Sheet
    labels: list[Label]


def parts_of(listing: Listing) -> list[Part]:
    """What is listed, in time order. Rejected events are left out unless the filter asks for them."""
    entries = listing.entries
    if listing.choice.verdict != REJECTED:
        entries = entries[entries["verdict"] != REJECTED_ENTRY]
    parts = [Part(sheet, []) for sheet in listing.sheets]
    for entry in entries[np.argsort(entries["time"])]:
        sheet, labels = parts[entry["sheet"]]
        note = sheet.note(entry)  # a signal's events number channels, which a label would pass off as Hz
        labels.append((note if sheet.run.model.front_end else note._replace(high=0.0)).as_label())
    return parts


def write_file(parts: list[Part], path: Path, format: str) -> None:
    """The labels of one recording, or a CSV table of several with a column for the file."""
    inputs = [sheet.path for sheet, _ in parts]
    if len(parts) == 1:
        [(sheet, labels)] = parts
        write_labels(labels, path, format, sheet.start, inputs, channel=sheet.channel)
        return
    rows, headings = [], {"file": None}
    for sheet, labels in parts:
        table = csv.DictReader(io.StringIO(label_bytes(labels, "csv", sheet.start).decode("utf-8-sig")))
        rows += [{"file": safe_cell(sheet.name), **row} for row in table]
        headings |= dict.fromkeys(table.fieldnames or ())
    with (
        atomic(path, inputs=inputs) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.DictWriter(file, list(headings))
        writer.writeheader()
        writer.writerows(rows)


def write_folder(parts: list[Part], parent: Path, format: str, progress: Callable[[float], object]) -> Path:
    """A label file for each recording, or their "clips", in a new folder, so that nothing is written over."""
    folder = parent / f"Events {datetime.now().astimezone():%Y-%m-%d %H.%M.%S}"
    while folder.exists():
        folder = folder.with_name(f"{folder.name}+")
    for done, part in enumerate(parts):
        sheet, labels = part
        place = folder / sheet.name if parts[1:] else folder
        if format != "clips":
            file = folder / f"{sheet.name}{FORMATS[format]}"
            make_folder(file.parent)
            write_file([part], file, format)
        elif labels:

            def tick(share: float, done: int = done) -> None:
                progress((done + share) / len(parts))

            write_clips(sheet.open_sound(), labels, place, progress=tick)
    return make_folder(folder)
