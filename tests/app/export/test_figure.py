import json
import os
import re
import shutil
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

import dreamviz
from dream_engine.errors import ParameterError, StorageError
from dreamviz import scene
from dreamviz.cli import main
from dreamviz.export.figure import draw, write_figure
from dreamviz.export.style import FigureStyle
from dreamviz.scene import Axis, Bars, Heatmap, Line, Marks, Message, Plot, Region

SMALL = FigureStyle(width="one", dpi=60)
SVG = "{http://www.w3.org/2000/svg}"
poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="poppler is not installed")


def pixels(part):
    figure = draw([("", part)], SMALL)
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def test_every_kind_of_scene_is_drawn(parts):
    assert {type(part) for part in parts} == set(typing.get_args(scene.Scene))
    for part in parts:
        assert pixels(part).min() < 160, part


@pytest.mark.parametrize("kind", ["linear", "log"])
def test_every_kind_of_layer_is_drawn(layers, kind):
    assert {type(layer) for layer in layers} == set(typing.get_args(scene.Layer))
    axis = Axis("", "", 0.5, 10, kind)
    plot = Plot(axis, axis, (Line("", np.array([1, 9]), np.array([9, 1]), "other"),))
    bare = pixels(plot)
    for layer in layers:
        unlabelled = replace(layer, label="") if hasattr(layer, "label") else replace(layer, colour_bar=False)
        assert not np.array_equal(pixels(replace(plot, layers=(*plot.layers, unlabelled))), bare), layer


@pytest.mark.filterwarnings("error")
def test_empty_and_broken_values_are_drawn_without_complaint():
    none, odd = np.empty(0), np.array([np.nan, np.inf, 1.0])
    layers = (
        Line("a", none, none, "error", none),
        Line("b", np.arange(3), odd, "error", style="area"),
        Heatmap(np.empty((3, 0)), (0, 0), (0, 1), Axis("", "", 0, 0)),
        Heatmap(odd[None], (0, 1), (0, 1), Axis("", "", 0, 0), signed=True),
        Bars("c", np.arange(4), odd, "tau"),
        Marks("d", none, "mark"),
    )
    assert pixels(Plot(Axis("x", "", 2, 2), Axis("y", "", 0, np.nan), layers)).min() < 160


def read_peak(image, ticks, scale):
    """The time and frequency of the brightest cells, read off the tick labels as a reader would."""
    rgb = np.asarray(image.convert("RGB"), int)
    dark = rgb.sum(axis=2) < 330
    rows, columns = np.flatnonzero(dark.mean(axis=1) > 0.6), np.flatnonzero(dark.mean(axis=0) > 0.5)
    top = rows[0] + 6 * scale  # below the pointers that mark events
    light = rgb[top + 3 : rows[-1] - 3, columns[0] + 3 : round(0.85 * rgb.shape[1])].sum(axis=2)
    y, x = np.argwhere(light >= light.max() - 25).mean(axis=0) + np.array([top, columns[0]]) + 3.5
    time = np.interp(x / scale, [ticks["2"][0], ticks["3"][0]], [2, 3])
    octaves = np.interp(y / scale, [ticks[name][1] for name in ("4k", "2k", "1k")], [2, 1, 0])
    return time, 1000 * 2**octaves


@poppler
def test_poppler_shows_a_beep_at_its_time_and_frequency(beep_file, tmp_path):
    out = tmp_path / "beep.pdf"
    assert main(["figure", str(beep_file), "--out", str(out), "--panels", "spectrogram", "--from", "1"]) == 0
    output("pdftoppm", "-r", "216", "-png", "-singlefile", out, tmp_path / "page")
    words = re.findall(
        r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', output("pdftotext", "-bbox", out, "-")
    )
    ticks = {word: np.array(box, float).reshape(2, 2).mean(axis=0) for *box, word in words}
    time, hertz = read_peak(Image.open(tmp_path / "page.png"), ticks, 3)
    assert time == pytest.approx(2.55, abs=0.01)
    assert hertz == pytest.approx(2000, rel=0.04)
    assert {"Frequency", "(Hz)", "Time", "(s)", "Level", "(dB)"} <= set(ticks)
    assert "TrueType" in (fonts := output("pdffonts", out)) and "Type 3" not in fonts
    about = json.loads(re.search(r"Subject: +(.*)", output("pdfinfo", out))[1])
    assert (about["source"], about["range_s"]) == (beep_file.name, [1, 4])


def test_qt_shows_the_beep_of_an_svg_at_its_time_and_frequency(beep_file, tmp_path, qapp):
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    out = tmp_path / "beep.SVG"
    assert main(["figure", str(beep_file), "--out", str(out), "--panels", "spectrogram", "--from", "1"]) == 0
    renderer = QSvgRenderer(str(out))
    image = QImage((renderer.viewBoxF().size() * 3).toSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer.render(painter)
    image.save(str(tmp_path / "page.png"))
    ticks = {}
    for group in ElementTree.parse(out).iter(f"{SVG}g"):
        if re.match("[xy]tick", group.get("id", "")) and (text := group.find(f".//{SVG}text")) is not None:
            ticks[text.text] = [float(group.find(f".//{SVG}use").get(side)) for side in "xy"]
    time, hertz = read_peak(Image.open(tmp_path / "page.png"), ticks, 3)
    assert time == pytest.approx(2.55, abs=0.01)
    assert hertz == pytest.approx(2000, rel=0.04)


def test_one_loud_frame_survives_a_long_range():
    samples = np.zeros(600 * 8000, np.float32)
    samples[400 * 8000] = 1
    figure = dreamviz.analyze(samples, sample_rate=8000, backend="cpu").plot(
        "spectrogram", width="one", dpi=100
    )
    figure.canvas.draw()
    box = figure.axes[0].bbox
    row = np.array(figure.canvas.buffer_rgba())[-round(box.y0 + 0.7 * box.height), :, :3].sum(axis=1)
    inside = row[round(box.x0) + 2 : round(box.x1) - 2]
    assert inside.max() > 450
    assert 600 * (inside.argmax() + 2) / box.width == pytest.approx(400, abs=6)


def test_the_settings_are_in_the_file_and_the_folder_is_not(beep_file, tmp_path):
    analysis = dreamviz.analyze(beep_file, backend="cpu", plasticity=0.5).fork(1, reset=True)
    analysis.pinned, analysis.marks = analysis.fork(2, plasticity=0), [dreamviz.Mark(1, 3, "The beep")]
    analysis.save(saved := tmp_path / "both.dreamviz")
    for suffix in ("png", "svg"):
        words = ["--panels", "Surprise,spectrogram:ERROR", "fast:b-a", "--at", "0:03", "--theme", "dark"]
        out = tmp_path / f"out.{suffix}"
        assert main(["figure", str(saved), "--out", str(out), "--width", "one", "--dpi", "100", *words]) == 0
        assert b"private" not in out.read_bytes()
    image = Image.open(tmp_path / "out.png")
    about = json.loads(image.info["Description"])
    assert image.width == pytest.approx(85 / 25.4 * 100, abs=1) and max(image.getpixel((0, 0))[:3]) < 40
    assert about["panels"] == ["surprise", "spectrogram:error", "fast:b-a"]
    assert (about["dreamviz"], about["model_digest"]) == (dreamviz.__version__, analysis.model.digest)
    assert (about["parameters"]["plasticity"], about["at_s"]) == (0.5, 3)
    assert about["edits"] == [{"at_s": 1, "edit": "Fast weights reset"}]
    assert about["pinned"]["edits"][-1] == {"at_s": 2, "edit": "plasticity = 0"}
    texts = {text.text for text in ElementTree.parse(tmp_path / "out.svg").iter(f"{SVG}text")}
    assert {"The beep", "A", "B error", "Fast weights: B−A at 3.00 s"} <= texts


def test_a_damaged_review_is_told_and_the_figure_is_still_made(beep_file, tmp_path, capsys):
    analysis = dreamviz.analyze(beep_file, backend="cpu")
    analysis.extras = {"review": {"version": 1}, "sensitivity": "high"}
    analysis.save(saved := tmp_path / "a.dreamviz")
    assert main(["figure", str(saved), "--out", str(tmp_path / "a.svg"), "--panels", "spectrogram"]) == 0
    assert "without their review" in capsys.readouterr().err
    assert ">Onset</text>" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_users_text_stays_text(tmp_path):
    words = ["$a_$ & $b^$", "<b>=1</b>", "_鳥 🐦", r"\frac 5%", "a\x00b"]
    x = np.arange(2.0)
    layers = (
        Line(words[2], x, x, "error"),
        Region((0, 1), "caption", words[3]),
        Marks("", x[:1], "mark", (words[4],)),
    )
    plot = Plot(Axis(words[0], "", 0, 1, ticks=((0.5, "$x^$"),)), Axis("", "", 0, 1), layers)
    with matplotlib.rc_context({"text.usetex": True}):
        write_figure([(words[1], plot)], tmp_path / "text.svg")
    texts = {text.text for text in ElementTree.parse(tmp_path / "text.svg").iter(f"{SVG}text")}
    assert {*words[:4], "a b", "$x^$"} <= texts


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_letter_that_the_usual_font_lacks_comes_from_another_or_is_reported(tmp_path):
    # matplotlib's own STIX fonts have the script capital; no font has a letter that is not assigned.
    assert write_figure([("", Message("𝒜 \U000e0fff"))], tmp_path / "text.png", SMALL) == "\U000e0fff"


@pytest.mark.parametrize("width", ["one", "two"])
def test_no_text_overlaps_or_leaves_the_page_and_clocks_line_up(demo, width):
    figure = demo.plot("all", start=3, stop=17.5, at=12.3, width=width, dpi=150)
    figure.draw_without_rendering()
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1.5)) for text in texts]
    assert len(boxes) > 100
    assert not [name for name, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
    clocks = [tuple(axes.bbox.intervalx.round(3)) for axes in figure.axes if axes.get_xlim() == (3, 17.5)]
    assert len(clocks) == 4 and len(set(clocks)) == 1


def test_threads_write_the_same_file_and_leave_matplotlibs_settings_alone(parts, tmp_path):
    before, paths = dict(matplotlib.rcParams.copy()), [tmp_path / f"{n}.pdf" for n in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda path: write_figure([("Title", parts[0])], path, SMALL), paths))
    assert len({path.read_bytes() for path in paths}) == 1
    assert dict(matplotlib.rcParams.copy()) == before


def test_plot_needs_no_display_pyplot_or_qt(voice_file):
    script = (
        "import sys, dreamviz; analysis = dreamviz.analyze(sys.argv[1], backend='cpu')\n"
        "assert 'matplotlib' not in sys.modules\n"
        "figure = analysis.fork(1, plasticity=0).plot('tau', stop=5)\n"
        "assert figure._repr_png_()[0].startswith(b'\\x89PNG') and figure.axes[0].get_xlim() == (0, 5)\n"
        "assert not {'matplotlib.pyplot', 'PySide6', 'torch'} & set(sys.modules)"
    )
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    subprocess.run([sys.executable, "-c", script, voice_file], check=True, env=environment)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panels": "spectogram"}, "no panel 'spectogram'. Choose from overview, spectrogram"),
        ({"panels": ["spectrogram:loud"]}, "Choose from heard, predicted, error"),
        ({"panels": []}, "No panel is named"),
        ({"panels": "fast:b-a"}, "none is pinned"),
        ({"start": 5, "stop": 5}, "is empty"),
        ({"at": 999}, "no time 999"),
        ({"start": float("nan")}, "no time nan"),
        ({"theme": "pink"}, "light or dark"),
        ({"width": "three"}, "one or two"),
        ({"dpi": 1e6}, "50 to 1200"),
        ({"dpi": 1200, "width": 500}, "Lower the dpi"),
    ],
)
def test_bad_choices_name_the_remedy(demo, options, message):
    with pytest.raises(ParameterError, match=message):
        demo.plot(**options)


def test_bad_names_are_refused_and_no_input_is_written_over(voice_file, tmp_path, capsys):
    disguised = voice_file.rename(tmp_path / "voice.png")
    before = disguised.read_bytes()
    for out, message in {
        "a.jpg": "End it in .pdf",
        "no/a.pdf": "folder does not exist",
        "voice.png": "is an input",
    }.items():
        assert main(["figure", str(disguised), "--out", str(tmp_path / out)]) == 1
        assert message in capsys.readouterr().err
    with pytest.raises(StorageError, match="is an input"):
        write_figure([("", Message("x"))], disguised, inputs=[disguised])
    assert disguised.read_bytes() == before and list(tmp_path.iterdir()) == [disguised]
