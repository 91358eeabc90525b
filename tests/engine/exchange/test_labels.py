import csv
import math
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dream_engine.errors import ParameterError, StorageError
from dream_engine.exchange.label import Label
from dream_engine.exchange.label_reading import read_labels
from dream_engine.exchange.label_writing import FORMATS, format_of, write_labels

LABELS = [
    Label(1.5, 2.25, "tawny owl", "onset", 0.875, 400.0, 1200.5, "accepted"),
    Label(83.125, 83.125, 'café, "door"', "change", 0.5, 0.0, 8000.0),
]
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
TWO = [(1.5, 2.25, "owl"), (83.125, 84.0, "door")]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "labels.txt").write_bytes(text.encode())
        return read_labels(tmp_path / "labels.txt", **options)

    return read


@pytest.mark.parametrize("format", FORMATS)
def test_labels_come_back(tmp_path, format):
    path = tmp_path / f"labels{FORMATS[format]}"
    assert format_of(path) == format
    write_labels(LABELS[::-1], path, format, datetime(2024, 5, 1))
    back = read_labels(path)
    assert [(*each[:3], each.low, each.high) for each in back] == [(*e[:3], e.low, e.high) for e in LABELS]
    assert format == "audacity" or back == LABELS
    write_labels([], path, format)
    assert read_labels(path) == []


@pytest.mark.parametrize("format", FORMATS)
@given(text=st.text('ab ,;|"\t\n=-#\\1é', max_size=12))
def test_any_text_stays_one_label(tmp_path_factory, format, text):
    path = tmp_path_factory.mktemp("text") / "labels"
    write_labels([Label(1, 2, text), Label(3, 4, "next")], path, format)
    first, second = read_labels(path)
    assert first.text.replace("“", '"').split() == text.split()
    assert (first[:2], second[:3]) == ((1, 2), (3, 4, "next"))


def test_the_files_are_as_their_programs_define_them(tmp_path):
    path = tmp_path / "out"
    write_labels([LABELS[0], Label(3, 3, "a\tb\nc")], path, "audacity")
    assert path.read_bytes() == (
        b"1.500000\t2.250000\ttawny owl\n\\\t400.000000\t1200.500000\n3.000000\t3.000000\ta b c\n"
    )
    write_labels(LABELS, path, "raven", channel=1)
    header, first, point = path.read_text("utf-8").splitlines()
    assert "\t83.125000\t83.125001\t" in point
    assert header.startswith(RAVEN + "\tAnnotation")
    assert first.startswith("1\tSpectrogram 1\t2\t1.500000\t2.250000\t400.0\t1200.5\ttawny owl")


def test_a_csv_has_clock_times_and_no_formulas(tmp_path):
    path = tmp_path / "out.csv"
    write_labels([Label(61.5, 62, "=1+1")], path, "csv", datetime(2024, 12, 31, 23, 59, tzinfo=UTC))
    [row] = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert next(iter(row.items())) == ("time (s)", "61.500000")
    assert (row["label"], row["score"], row["clock time"]) == ("'=1+1", "", "2025-01-01T00:00:01.500+00:00")
    assert read_labels(path)[0].text == "=1+1"


def test_bad_requests_write_nothing(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("mine")
    with pytest.raises(StorageError, match="is an input"):
        write_labels(LABELS, path, "csv", inputs=[path])
    with pytest.raises(ParameterError, match="audacity, raven, csv"):
        write_labels(LABELS, path, "praat")
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1.5\t2.25\towl\r\n\r\n83.125\t84\tdoor\r\n",
        "1,500000\t2,250000\towl\n\\\t-1,000000\t900,0\n83,125000\t84,000000\tdoor",
        "1.5 2.25 owl\n1:23.125  1:24 door\n",
        "Night one\n\n1.5\t2.25\towl\n\\\t400\t900\n83.125\t84\tdoor\n",
        "1.5,2.25,owl\n83.125,84,door\n",
        "1.5, 2.25, owl\n83.125, 84, door\n",
        "Night one;;\n;;\nSTART;End;Species\n1,5;2,25;owl\n83,125;84;door\n;;\n",
        "sep=;\nlabel;Start time [ms];duration_ms\nowl;1500;750\ndoor;83125;875\n",
        "what,begin (mm:ss),stop\nowl,0:01.5,0:02.25\ndoor,00:01:23.125,84 s\n",
        "onset\toffset\tevent_label\n83.125\t84\tdoor\n1.5\t2.25\towl\n",
        f"{RAVEN}\tCall\n1\tWaveform 1\t1\t1.5\t2.25\t0\t9\towl\n1\tSpectrogram 1\t1\t1.5\t2.25\t4\t9\towl\n"
        "1\tSpectrogram 1\t2\t1.5\t2.25\t4\t9\towl\n2\tSpectrogram 1\t1\t83.125\t84\t0\t9\tdoor\n",
        ";; turns\nSPKR-INFO a 1 <NA> <NA> <NA> unknown owl <NA>\nSPEAKER a 1 1.5 0.75 <NA> <NA> owl <NA> <NA>\n"
        "SPEAKER\ta\t1\t83.125\t0.875\t<NA>\t<NA>\tdoor\t<NA>\n",
    ],
)
def test_files_as_people_save_them(read, text):
    assert [label[:3] for label in read(text)] == TWO


def test_times_alone_are_points(read):
    assert [label[:3] for label in read("time\n1,5\n2,25\n")] == [(1.5, 1.5, ""), (2.25, 2.25, "")]
    assert [label[:3] for label in read("1.5,owl\n")] == [(1.5, 1.5, "owl")]
    assert math.isnan(read("1\t2\tx\n\\\t-1\t900\n")[0].low)


def test_a_table_of_several_recordings_needs_to_be_told_which(read):
    rows = "1\tSpectrogram 1\t1\t5\t6\t0\t9\tD:\\x\\a.wav\t5\towl\n"
    rows += "2\tSpectrogram 1\t1\t62\t64\t0\t9\tD:\\x\\b.wav\t2\tfox\n"
    table = f"{RAVEN}\tBegin Path\tFile Offset (s)\tAnnotation\n{rows}"
    assert [label[:3] for label in read(table, audio="/moved/B.WAV")] == [(2, 4, "fox")]
    with pytest.raises(StorageError, match="2 recordings"):
        read(table)
    with pytest.raises(StorageError, match=r"nothing in c\.wav"):
        read(table, audio="c.wav")
    with pytest.raises(StorageError, match="File Offset"):
        read(table.replace("File Offset", "Peak Time"), audio="b.wav")
    turns = "SPEAKER a 1 1 1 <NA> <NA> x <NA> <NA>\nSPEAKER b 1 2 1 <NA> <NA> y <NA> <NA>\n"
    assert [label[:4] for label in read(turns, audio="b.flac")] == [(2, 3, "y", "speaker")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end\n1,2\nsoon,3\n", "line 3: 'soon' is not a time"),
        ("start,end\n-1,2\n", "'-1' is not a time"),
        ("start,end\nnan,2\n", "'nan' is not a time"),
        ("5\t2\towl\n", "line 1: the label ends at 2 s"),
        ("1\t2\towl\nand a fox\n", "line 2"),
        ('start,label\n"1,234",owl\n', "may be 1.234 or 1234"),
        ("start,end,label\n1,5,2,25,owl\n", "more cells than headings"),
        ("about 1,2,owl\n3,4,fox\n", "line 1: 'about 1' is not a time"),
        ("1,5,2,25,owl\n", "Add a header"),
        ("start (samples),label\n16000,owl\n", "unit"),
        ("country,capital\nPeru,Lima\n", "no column of times"),
        ("SPEAKER a 1 1 1 <NA> <NA> x <NA>\nSPEAKER a 1 2\n", "line 2"),
    ],
)
def test_what_cannot_be_read_says_why(read, text, cause):
    with pytest.raises(StorageError, match=cause):
        read(text)
