import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import soundfile

import dreamviz
from dream_engine.batch.results import read_results
from dreamviz.cli import main


def analyze(*words):
    return main(["analyze", *map(str, words), "--backend", "cpu"])


def test_the_command_and_python_write_the_same_files(demo, demo_path, tmp_path, capsys):
    assert (
        analyze(demo_path, "--out", tmp_path / "out", "--format", "CSV, audacity", "--format", "raven") == 0
    )
    for suffix in (".events.csv", ".labels.txt", ".selections.txt"):
        demo.export(tmp_path / f"python{suffix}")
        assert (tmp_path / f"out/demo.ogg{suffix}").read_bytes() == (
            tmp_path / f"python{suffix}"
        ).read_bytes()
    printed = capsys.readouterr()
    assert f"Events: {len(demo.events)}." in printed.out
    assert "1 of 1 files" in printed.err and "\r" not in printed.err


def test_the_window_finds_the_same_events(user, demo, demo_path):
    user.open(demo_path)
    assert user.document.analysis.events == demo.events


def test_a_terminal_gets_one_line_and_a_bad_file_its_own(voice_file, tmp_path, capsys, monkeypatch):
    (tmp_path / "bad.wav").write_text("no sound")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert analyze(tmp_path, "--out", tmp_path / "out", "--band", "0.3-3kHz", "--set", "plasticity=0") == 1
    printed = capsys.readouterr()
    assert printed.err.count("\n") == 1 and "bad.wav failed" in printed.err and "\r100%" in printed.err
    [result] = read_results(tmp_path / "out")
    assert result.findings.events(1) == dreamviz.analyze(voice_file, band=(300, 3000), plasticity=0).detect(1)


def test_it_needs_neither_qt_nor_torch(voice_file, tmp_path):
    script = (
        "import sys; from dreamviz.cli import main; assert not main(sys.argv[1:]);"
        "assert not {'PySide6', 'torch', 'matplotlib', 'distributed'} & set(sys.modules)"
    )
    words = ["analyze", voice_file, "--out", tmp_path / "out", "--backend", "cpu"]
    subprocess.run([sys.executable, "-c", script, *words], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder")
def test_a_cache_folder_that_cannot_be_made_is_named(voice_file, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(voice_file))
    assert analyze(voice_file, "--out", tmp_path / "out") == 1
    [line] = [line for line in capsys.readouterr().err.splitlines() if line.startswith("dreamviz:")]
    assert str(voice_file / "dreamviz") in line and "Make it writable" in line


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_a_stopped_run_leaves_no_workers_and_resumes(voice, tmp_path, capsys, how):
    folder, out, count = tmp_path / "in", tmp_path / "out", 60
    folder.mkdir()
    for number in range(count):
        soundfile.write(folder / f"{number}.wav", voice[:80_000], 16_000)
    words = [
        sys.executable,
        "-m",
        "dreamviz",
        "analyze",
        folder,
        "--out",
        out,
        "--jobs",
        "2",
        "--backend",
        "cpu",
    ]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not any(out.glob("in/*.csv")):
            assert process.poll() is None
            time.sleep(0.002)
        workers = psutil.Process(process.pid).children()
        process.kill() if how == "kill" else os.killpg(process.pid, signal.SIGINT)
        errors = process.stderr.read()  # ends once every worker has let go of it
    assert len(workers) >= 2 and "Traceback" not in errors
    assert how == "kill" or (process.returncode == 130 and "resume" in errors)
    finished = len(read_results(out))
    assert 0 < finished < count
    assert analyze(folder, "--out", out) == 0
    assert f"{count - finished} analysed, {finished} done before" in capsys.readouterr().out
    assert len(list((out / "in").iterdir())) == count
