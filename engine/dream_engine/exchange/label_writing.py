"""Writes labels as Audacity, Raven and spreadsheets keep them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from dream_engine.errors import ParameterError
from dream_engine.events.detection import Event
from dream_engine.exchange.label import THINNEST, Label
from dream_engine.files import PathLike, atomic
from dream_engine.tables import safe_cell

FORMATS = {"audacity": ".txt", "raven": ".selections.txt", "csv": ".csv"}
_RAVEN = "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"
_CSV = "time (s)", "end (s)", "label", "kind", "score", "low (Hz)", "high (Hz)", "verdict"
_USUAL_BAND = 0.0, 8000.0  # Raven needs one for every selection
_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]+")


def label_of(event: Event) -> Label:
    """An event as a label, with its kind as the text."""
    return Label(event.time, event.end, event.kind, event.kind, event.score, event.low, event.high)


def format_of(path: PathLike) -> str:
    """The key of `FORMATS` that a file's name asks for."""
    name = Path(path).name.lower()
    for format, suffix in sorted(FORMATS.items(), key=lambda item: -len(item[1])):
        if name.endswith(suffix):
            return format
    endings = ", ".join(f"{suffix} ({format})" for format, suffix in FORMATS.items())
    raise ParameterError(f"Cannot tell a format from the name {path}. End it in one of: {endings}.")


def write_labels(
    labels: Iterable[Label],
    path: PathLike,
    format: str,
    start: datetime | None = None,
    inputs: Iterable[PathLike | None] = (),
    *,
    channel: int | None = None,
) -> None:
    """Write them in time order, and never over one of `inputs`. See `label_bytes`."""
    data = label_bytes(labels, format, start, channel)
    with atomic(path, inputs=inputs) as draft:
        draft.write_bytes(data)


def label_bytes(
    labels: Iterable[Label], format: str, start: datetime | None = None, channel: int | None = None
) -> bytes:
    """A label file. The recording's `start` adds clock times to a table; Raven shows them on `channel`, from 0."""
    ordered = sorted(labels, key=lambda label: (label.time, label.end))
    kind = format.lower()
    if kind == "csv":
        text = io.StringIO()
        csv.writer(text).writerows(_csv_rows(ordered, start))
        return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark
    if kind not in FORMATS:
        raise ParameterError(f"There is no label format {format!r}. Choose from: {', '.join(FORMATS)}.")
    rows = _audacity_rows(ordered) if kind == "audacity" else _raven_rows(ordered, start, channel or 0)
    return "".join("\t".join(row) + "\n" for row in rows).encode("utf-8", "replace")


def clock_time(start: datetime, seconds: float = 0.0) -> str:
    """As ISO 8601, to the millisecond."""
    return (start + timedelta(seconds=round(seconds, 3))).isoformat(timespec="milliseconds")


def _audacity_rows(labels: Sequence[Label]) -> Iterator[Sequence[str]]:
    for label in labels:
        yield *_span(label, box=label.has_band), _line(label.text)
        if label.has_band:
            yield "\\", f"{label.low:.6f}", f"{label.high:.6f}"


def _raven_rows(labels: Sequence[Label], start: datetime | None, channel: int) -> Iterator[Sequence[str]]:
    yield *_RAVEN, "Annotation", "Kind", "Score", "Verdict", *(["Clock Time"] if start else [])
    for number, label in enumerate(labels, 1):
        low, high = (label.low, label.high) if label.has_band else _USUAL_BAND
        # Raven knows no quoting, and other readers would take a leading quotation mark for it.
        text = re.sub(r'^"', "“", _cell(label.text))
        yield (
            *(str(number), "Spectrogram 1", str(channel + 1)),
            *(*_span(label, box=True), f"{low:.1f}", f"{high:.1f}"),
            *(text, _cell(label.kind), _number(label.score, 4), _cell(label.verdict)),
            *([clock_time(start, label.time)] if start else []),
        )


def _csv_rows(labels: Sequence[Label], start: datetime | None) -> Iterator[Sequence[str]]:
    yield *_CSV, *(["clock time"] if start else [])
    for label in labels:
        yield (
            *(*_span(label, box=False), _cell(label.text), _cell(label.kind)),
            *(_number(label.score, 4), _number(label.low, 1), _number(label.high, 1), _cell(label.verdict)),
            *([clock_time(start, label.time)] if start else []),
        )


def _span(label: Label, *, box: bool) -> tuple[str, str]:
    time = round(label.time, 6)
    return f"{time:.6f}", f"{max(label.end, time + THINNEST * box):.6f}"


def _line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def _cell(text: str) -> str:
    return safe_cell(_line(text))


def _number(value: float, places: int) -> str:
    return f"{value:.{places}f}" if math.isfinite(value) else ""
