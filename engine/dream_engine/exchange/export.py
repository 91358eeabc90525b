"""What `Analysis.export` does."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from dream_engine.errors import ParameterError
from dream_engine.exchange.clips import write_clips
from dream_engine.exchange.label_writing import FORMATS, format_of, label_of, write_labels
from dream_engine.exchange.start_time import start_time
from dream_engine.exchange.traces import write_traces
from dream_engine.files import PathLike

if TYPE_CHECKING:
    from dream_engine.analysis.analysis import Analysis

_PER_FRAME = {"npz": ".npz", "traces": ".csv"}


def export(analysis: "Analysis", path: PathLike, format: str | None, sensitivity: float) -> None:
    name, source = Path(path).name.lower(), analysis.features.source
    named = "npz" if name.endswith(".npz") else "traces" if name.endswith("traces.csv") else None
    kind = format.lower() if format else named or format_of(path)
    if kind in _PER_FRAME:
        if not name.endswith(_PER_FRAME[kind]):
            raise ParameterError(f"{path} is no name for the format {kind}. End it in {_PER_FRAME[kind]}.")
        write_traces(analysis, path)
        return
    labels, file = [label_of(event) for event in analysis.detect(sensitivity)], source.sound.path
    if kind in ("clips", "raven") and not source.audible:
        raise ParameterError(f"The format {kind} is for sound, and this is a signal. Choose csv.")
    if not analysis.features.front_end:  # its events number channels, which a label would pass off as Hz
        labels = [label._replace(low=math.nan, high=math.nan) for label in labels]
    if kind == "clips":
        write_clips(source.sound, labels, path)
    elif kind in FORMATS:
        write_labels(labels, path, kind, start_time(file) if file else None, [file], channel=source.channel)
    else:
        choices = ", ".join([*FORMATS, "clips", *_PER_FRAME])
        raise ParameterError(f"There is no format {format!r}. Choose from: {choices}.")
