"""Plain text in a figure: its fonts, and how much room it takes. Lengths are in points."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import TextToPath

SIZE, SMALL, HEADING = 7.0, 6.5, 8.0
ROW = 9.5  # the height of a line of text
_FAMILY = "DejaVu Sans"  # it comes with matplotlib, so figures look the same everywhere
_UPRIGHT: dict[str, Any] = {"style": "normal", "variant": "normal", "stretch": "normal"}


def lettered(text: str, colour: str, size: float = SIZE, *, bold: bool = False) -> dict[str, Any]:
    """Properties for a matplotlib `Text` that shows `text` as it is, `$` and all."""
    return {"fontproperties": _font(text, size, bold), "color": colour, "parse_math": False, "usetex": False}


def printable(text: str) -> str:
    """On one line, and without the control characters that no font has and SVG forbids."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c for c in text)


def lacking(text: str) -> str:
    """The letters of `text` that no installed font has."""
    return "".join(letter for letter in dict.fromkeys(printable(text)) if not _family_with(letter))


@lru_cache(4096)
def width(text: str, size: float = SIZE, bold: bool = False) -> float:
    known = "".join(letter for letter in text if _family_with(letter))
    font, boxes = _font(known, size, bold), len(text) - len(known)
    return float(TextToPath().get_text_width_height_descent(known, font, False)[0]) + 1.2 * size * boxes


def elided(text: str, room: float, size: float = SIZE, bold: bool = False) -> str:
    """As much of `text` as fits in `room`; nothing if that is under three letters."""
    text = printable(text)
    full = width(text, size, bold)
    if full <= room:
        return text
    for count in range(min(len(text) - 1, int(len(text) * room / full) + 3), 2, -1):
        if width(short := text[:count].rstrip() + "…", size, bold) <= room:
            return short
    return ""


def wrapped(text: str, room: float, size: float = SIZE, bold: bool = False) -> list[str]:
    """Lines no wider than `room`, broken at spaces."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        lines.append("")
        for word in printable(paragraph).split(" "):
            if lines[-1] and width(f"{lines[-1]} {word}", size, bold) > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return [elided(line, room, size, bold) for line in lines]


def _font(text: str, size: float, bold: bool) -> FontProperties:
    families = dict.fromkeys([_FAMILY, *filter(None, map(_family_with, text)), "sans-serif"])
    return FontProperties(family=list(families), weight="bold" if bold else "normal", size=size, **_UPRIGHT)


@cache
def _family_with(letter: str) -> str | None:
    """An installed font that has this letter."""
    for family, file in _installed():
        with suppress(OSError, RuntimeError):  # a font that has gone, or that has only bitmaps
            if get_font(file).get_char_index(ord(letter)):
                return family
    return None


def _installed() -> Iterator[tuple[str, str]]:
    yield _FAMILY, findfont(FontProperties(family=[_FAMILY], weight="normal", **_UPRIGHT))
    upright = (font for font in fontManager.ttflist if font.style == "normal" and font.weight in (400, 500))
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, font.name)):
        if "Last Resort" not in font.name:
            yield font.name, font.fname
