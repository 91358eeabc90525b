"""The commands that ask for a file or a word before they act."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from dream_engine.analysis.plan import Mark
from dream_engine.dream.presets import read_parameters, write_parameters
from dreamviz.session.document import Document
from dreamviz.session.jobs import Job
from dreamviz.session.session import SUFFIX
from dreamviz.window.dialogs import AUDIO_PATTERNS, ask_choice, ask_folder, ask_open, ask_save, ask_text

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_TOML = "Parameters (*.toml)"


def leaving(window: "MainWindow", then: Callable[[], object]) -> None:
    """Do something that replaces the open document, asking first if that would lose work."""
    document = window.session.document
    if not (document and document.at_stake):
        then()
        return
    choices: dict[str, Callable[[], object]] = {"Save": lambda: save(window, then), "Don't save": then}
    ask_choice(window, f"Save the changes to {document.title}?", choices)


def open_path(window: "MainWindow", path: Path) -> None:
    """Whatever was dropped or chosen: a sound, an analysis, a model or parameters."""
    suffix = path.suffix.lower()
    if suffix in (".safetensors", ".pt", ".pth", ".ckpt"):
        window.session.load_model(path)
    elif suffix == ".toml":
        _apply_parameters(window, path)
    else:
        leaving(window, lambda: window.session.open(path))


def open_file(window: "MainWindow") -> None:
    kinds = [f"Audio, video and analyses (*{SUFFIX} {AUDIO_PATTERNS})", "Signals (*.npy)"]
    ask_open(window, "Open", kinds, lambda path: open_path(window, path))


def open_folder(window: "MainWindow") -> None:
    ask_folder(window, "Open a folder", lambda path: leaving(window, lambda: window.session.open(path)))


def locate_audio(window: "MainWindow", found: Callable[[Path], object]) -> None:
    ask_open(window, "Find the audio", [f"Audio and video ({AUDIO_PATTERNS})"], found)


def load_model(window: "MainWindow") -> None:
    ask_open(window, "Load a model", ["Models (*.safetensors)"], window.session.load_model)


def save(window: "MainWindow", then: Callable[[], object] = lambda: None) -> None:
    if (document := window.session.document) and document.path:
        window.session.save(document.path, then)
    else:
        save_as(window, then)


def save_as(window: "MainWindow", then: Callable[[], object] = lambda: None) -> None:
    if document := window.session.document:
        kinds = [f"dreamviz analysis (*{SUFFIX})"]
        ask_save(window, "Save", stem(document), kinds, lambda path: window.session.save(path, then))


def save_audio(window: "MainWindow") -> None:
    if document := window.session.document:
        ask_save(
            window,
            "Save the audio",
            stem(document),
            ["FLAC (*.flac)", "WAV (*.wav)"],
            window.session.save_audio,
        )


def stem(document: Document) -> str:
    """What to call a file made from this document."""
    if document.recording and not document.path:
        return f"Recording {document.recording.started:%Y-%m-%d %H.%M}"
    return Path(document.title).stem


def discard_recording(window: "MainWindow") -> None:
    question = "Delete this recording? What you have not saved of it cannot be brought back."
    ask_choice(window, question, {"Delete": window.session.discard_recording})


def toggle_microphone(window: "MainWindow") -> None:
    listening = window.session.listening
    if listening.microphone:
        listening.stop()
    else:
        leaving(window, listening.start)


def import_parameters(window: "MainWindow") -> None:
    ask_open(window, "Import parameters", [_TOML], lambda path: _apply_parameters(window, path))


def _apply_parameters(window: "MainWindow", path: Path) -> None:
    session = window.session

    def apply(values: dict[str, float]) -> None:
        if session.transport:
            session.transport.document.set_parameters(values, session.transport.anchor)
            session.notices.news = f"Applied {path.name}."

    session.jobs.start(Job(f"Reading {path.name}"), lambda: read_parameters(path), apply)


def export_parameters(window: "MainWindow") -> None:
    if transport := window.session.transport:
        parameters = transport.parameters

        def write(path: Path) -> None:
            window.session.write(path, lambda: write_parameters(parameters, path))

        ask_save(window, "Export parameters", "parameters", [_TOML], write)


def add_mark(window: "MainWindow") -> None:
    if transport := window.session.transport:
        document, view = transport.document, transport.view
        span = view.selection or (view.playhead, view.playhead)

        def add(text: str) -> None:
            document.set_marks([*document.version.marks, Mark(*span, text.strip())])
            window.display.wake()

        ask_text(window, "Add a mark", "Label:", f"Mark {len(document.version.marks) + 1}", add)
