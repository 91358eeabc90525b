"""Any scene's numbers as CSV or NPZ."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from dream_engine.errors import ParameterError
from dream_engine.files import PathLike, atomic
from dream_engine.tables import safe_cell
from dreamviz.export.series import Series, Table, tables_of
from dreamviz.export.shots import Scenes, Shot, scenes_of, suited_shots
from dreamviz.panels.sight import Sight
from dreamviz.panels.time_plots import Columns
from dreamviz.scene import Scene, Values

FORMAT = 1
MOST_ROWS = 360_003  # an hour of frames, with those on its edges
_LEAST_POOLED = 8  # frames; the stored summaries begin here
_ROWS_AT_ONCE = 1024


def number_scenes(sight: Sight, shots: Sequence[Shot], *, playhead: bool = False) -> Scenes:
    """With a row for every frame if the range allows; if not, the titles say how many frames a row pools."""
    scenes: Scenes = []
    for shot in suited_shots(sight, shots):
        columns, stride = _detail(sight, shot)
        [(title, scene)] = scenes_of(replace(sight, exact=stride == 1), [shot], columns, playhead=playhead)
        scenes.append((title if stride == 1 else f"{title}, peaks of {stride} frames", scene))
    return scenes


def pooling_note(sight: Sight, shots: Sequence[Shot]) -> str:
    """What to tell the user, if the rows are not single frames."""
    stride = max(_detail(sight, shot)[1] for shot in shots)
    note = f"Each row holds the peaks of {stride} frames. For single frames, export up to an hour at a time."
    return note if stride > 1 else ""


def _detail(sight: Sight, shot: Shot) -> tuple[int, int]:
    """How many columns to ask a view for, and how many frames each then holds."""
    span = (0.0, max(sight.duration, sight.visible[1])) if shot.panel.place == "strip" else sight.visible
    frames = (span[1] - span[0]) * sight.analysis.frame_rate + 3
    rows = MOST_ROWS if frames <= MOST_ROWS else min(MOST_ROWS, frames / _LEAST_POOLED)
    columns = math.ceil(rows / 1.5)
    return columns, 1 if shot.of_a_moment else Columns.over(sight, span, columns).stride


def write_numbers(
    scenes: Sequence[tuple[str, Scene]],
    path: PathLike,
    metadata: Mapping[str, Any] | None = None,
    inputs: Iterable[PathLike | None] = (),
    progress: Callable[[float], object] = lambda share: None,
) -> None:
    """Write a CSV or an NPZ, by the suffix, and never over one of `inputs`. Only an NPZ holds `metadata`."""
    tables = _stacked(tables_of(scenes))
    if not tables:
        raise ParameterError("There are no numbers in this view. Choose another, or a longer range.")
    with atomic(path, inputs=inputs) as draft:
        if Path(path).suffix.lower() == ".csv":
            _write_csv(tables, draft, progress)
        else:
            _write_npz(tables, draft, metadata or {})


def _stacked(tables: list[Table]) -> list[Table]:
    """Tables of one row and the same columns, such as a plot's captions, become one, without repeats."""
    groups: dict[object, dict[object, Table]] = {}
    for table in tables:
        if all(series.values.shape == (1,) for series in table.series):
            columns = table.title, *((each.name, each.unit, each.values.dtype.kind) for each in table.series)
            groups.setdefault(columns, {})[tuple(each.values[0] for each in table.series)] = table
        else:
            groups[table] = {None: table}
    return [_joined(*group.values()) for group in groups.values()]


def _joined(first: Table, *others: Table) -> Table:
    if not others:
        return first
    columns = zip(*(table.series for table in (first, *others)), strict=True)
    joined = (replace(parts[0], values=np.concatenate([part.values for part in parts])) for parts in columns)
    return Table(first.title, tuple(joined))


def _columns(tables: list[Table]) -> list[tuple[str, Series]]:
    """Tables side by side, the longest first. Those over the same positions, such as times, share that column."""
    groups: list[list[tuple[str, Series]]] = []
    for table in sorted(tables, key=lambda table: -len(table.series[0].values)):
        first, *rest = [(table.title, series) for series in table.series]
        if group := next((g for g in groups if rest and len(g) > 1 and _same(g[0][1], first[1])), None):
            group[0] = (table.title if group[0][0] == table.title else "", group[0][1])
            group += rest
        else:
            groups.append([first, *rest])
    return [column for group in groups for column in group]


def _same(one: Series, other: Series) -> bool:
    return (one.name, one.unit) == (other.name, other.unit) and np.array_equal(one.values, other.values)


def _headings(title: str, series: Series) -> list[str]:
    name = ": ".join(filter(None, (title, series.name)))
    unit = f" ({series.unit})" if series.unit else ""
    if not (across := series.across):
        return [name + unit]
    places = (f"{at:.5g}" if isinstance(at, float) else at for at in across.values.tolist())
    return [
        f"{name} at {at} {across.unit}{unit}" if across.unit else f"{name} at {across.name} {at}{unit}"
        for at in places
    ]


def _distinct(headings: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for heading in headings:
        seen[heading] += 1
        yield heading if seen[heading] == 1 else f"{heading} [{seen[heading]}]"


def _write_csv(tables: list[Table], path: Path, progress: Callable[[float], object]) -> None:
    columns = _columns(tables)
    rows = len(columns[0][1].values)
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:  # Excel needs the mark
        writer = csv.writer(file)
        writer.writerow(map(safe_cell, _distinct(text for column in columns for text in _headings(*column))))
        for start in range(0, rows, _ROWS_AT_ONCE):
            progress(start / rows)
            size = min(_ROWS_AT_ONCE, rows - start)
            blocks = [_cells(series.values[start : start + size], size) for _, series in columns]
            writer.writerows(np.hstack(blocks).tolist())


def _cells(values: Values, rows: int) -> Values:
    """(rows, columns) of text, empty below the values. A number has the fewest digits that give it back."""
    values = values if values.ndim == 2 else values[:, None]
    cells = np.full((rows, values.shape[1]), "", object)
    cells[: len(values)] = (
        np.frompyfunc(safe_cell, 1, 1)(values) if values.dtype.kind == "U" else values.astype(str)
    )
    return cells


def _write_npz(tables: list[Table], path: Path, metadata: Mapping[str, Any]) -> None:
    arrays: dict[str, Values] = {}
    described: dict[str, dict[str, Any]] = {}

    def add(title: str, series: Series, axes: list[str]) -> str:
        """The series' key. Positions that several share are kept once."""
        name = f"{_slug(title)}/{_slug(series.name)}"
        for key in (f"{name}_{number}".removesuffix("_1") for number in count(1)):
            if key not in arrays or (not axes and np.array_equal(arrays[key], series.values)):
                break
        arrays[key] = series.values
        described[key] = {"title": title, "name": series.name, "unit": series.unit, "axes": axes}
        return key

    for table in tables:
        rows = add(table.title, table.series[0], [])
        for series in table.series[1:]:
            add(table.title, series, [rows, add(table.title, series.across, [])] if series.across else [rows])
    about = json.dumps({"format": FORMAT, "settings": dict(metadata), "arrays": described}, default=str)
    with path.open("wb") as file:
        np.savez(file, about=np.array(about), **arrays)  # type: ignore[arg-type]


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_").lower() or "values"
