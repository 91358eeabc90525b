"""The files that people read: each recording's events, clips and traces, and the summary."""

import csv
import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from dream_engine.audio.decode import AudioFile
from dream_engine.batch.ledger import Ledger
from dream_engine.batch.results import Result
from dream_engine.batch.settings import OUTPUTS, PER_FRAME
from dream_engine.events.detection import CHANGE, ONSET
from dream_engine.exchange.clips import write_clips
from dream_engine.exchange.label import Label
from dream_engine.exchange.label_writing import clock_time, label_bytes, label_of
from dream_engine.tables import safe_cell

SUMMARY = "summary.csv"
_HEADINGS = (
    *("file", "status", "duration (s)", "start", "events", "onsets", "changes"),
    *("top score", "top time (s)", "sensitivity", "model", "notes", "path"),
)


def formats_for(ledger: Ledger, name: str, asked: Iterable[str]) -> list[str]:
    """Those asked for and those that earlier runs left, which must not fall out of step."""

    def left(format: str) -> bool:
        output = name + OUTPUTS[format]
        return bool(_clips(ledger, output) if format == "clips" else ledger.key_of(output))

    return [format for format in OUTPUTS if format in asked or left(format)]


def is_written(ledger: Ledger, result: Result, format: str) -> bool:
    return ledger.key_of(result.name + OUTPUTS[format]) == _key(result, format)


def write_outputs(
    ledger: Ledger,
    result: Result,
    formats: Iterable[str],
    traces: Mapping[str, Path | bytes],
    staging: Path,
    tick: Callable[[float], object],
) -> None:
    """Bring a recording's outputs up to date. `traces` are its per-frame files, if they were just made."""
    for format in formats:
        name, key = result.name + OUTPUTS[format], _key(result, format)
        if format == "clips":
            _write_clips(ledger, result, staging, tick)
        elif format in traces:
            ledger.publish(name, traces[format], key)
        elif format not in PER_FRAME and not is_written(ledger, result, format):
            ledger.publish(
                name, label_bytes(_labels(result), format, result.start, result.recipe["channel"]), key
            )


def _labels(result: Result) -> list[Label]:
    return [label_of(event) for event in result.findings.events(result.sensitivity)]


def _key(result: Result, format: str) -> str:
    made_from = [result.stamp, result.recipe, None if format in PER_FRAME else result.sensitivity]
    return hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:16]


def _clips(ledger: Ledger, folder: str) -> dict[str, str]:
    """The clips that the batch wrote there, and their keys."""
    place = ledger.folder / folder
    names = [f"{folder}/{path.name}" for path in place.iterdir()] if place.is_dir() else []
    return {name: key for name in names if (key := ledger.key_of(name))}


def _write_clips(ledger: Ledger, result: Result, staging: Path, tick: Callable[[float], object]) -> None:
    folder, key, labels = result.name + OUTPUTS["clips"], _key(result, "clips"), _labels(result)
    old = _clips(ledger, folder)
    if list(old.values()) == [key] * len(labels):
        return
    clips = write_clips(AudioFile(result.source), labels, staging / _key(result, result.name), progress=tick)
    for name in old:
        (ledger.folder / name).unlink()
    for clip in clips:
        ledger.publish(f"{folder}/{clip.name}", clip, key)


def write_summary(ledger: Ledger, results: Iterable[Result]) -> None:
    """A row for every recording that any run has put in the folder."""
    rows = {result.name: _row(result) for result in results}
    for name, (source, cause) in ledger.failures.items():
        rows[name] = {"file": name, "status": "failed", "notes": cause, "path": source}
    text = io.StringIO()
    writer = csv.DictWriter(text, _HEADINGS)
    writer.writeheader()
    writer.writerows({key: safe_cell(cell) for key, cell in rows[name].items()} for name in sorted(rows))
    ledger.publish(SUMMARY, text.getvalue().encode("utf-8-sig", "replace"), "summary")


def _row(result: Result) -> dict[str, str]:
    found = result.findings
    chosen = found.chosen(result.sensitivity)
    row = {
        "file": result.name,
        "status": "done",
        "duration (s)": f"{result.duration:.3f}",
        "start": clock_time(result.start) if result.start else "",
        "events": str(len(chosen)),
        "onsets": str((found.kind[chosen] == ONSET).sum()),
        "changes": str((found.kind[chosen] == CHANGE).sum()),
        "sensitivity": f"{result.sensitivity:g}",
        "model": f"model-{result.recipe['model'][:12]}",
        "notes": " ".join(result.notes),
        "path": str(result.source),
    }
    if len(chosen):
        top = chosen[found.score[chosen].argmax()]
        row |= {"top score": f"{found.score[top]:.4f}", "top time (s)": f"{found.time[top]:.3f}"}
    return row
