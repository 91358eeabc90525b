"""The pages that the toolbar switches between."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

from dreamviz.render.canvas import Canvas
from dreamviz.scene import Scene
from dreamviz.theme import Theme
from dreamviz.window.panel_canvas import PanelCanvas

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

# Name -> (tool tip, module, class). Each is imported and built when it is first shown.
WORKSPACES = {
    "Listen": ("Watch the cell listen", "dreamviz.window.listen", "ListenWorkspace"),
    "Review": ("Go through what happened, best first", "dreamviz.review.workspace", "ReviewWorkspace"),
    "Lab": ("Learn how a fixed-size memory works, and break it", "dreamviz.lab.workspace", "LabWorkspace"),
    "Experiments": ("Test the paper's claims", "dreamviz.experiments.workspace", "ExperimentsWorkspace"),
    "Projector": ("", "dreamviz.window.projector", "ProjectorWorkspace"),  # with no tip, it has no button
}


class Workspace(QWidget):
    changed = Signal()  # the session has changed, so the display should look at once

    def __init__(self, host: "MainWindow") -> None:
        super().__init__()
        self.host = host
        self.session = host.session

    def offers(self, command: str) -> bool:
        """Whether one of the commands that act on the sound and the cell, and so its key, applies here."""
        return command == "play"

    def canvases(self) -> list[PanelCanvas]:
        """Those on screen that the display is to keep at the playhead."""
        return []

    def current_scene(self) -> tuple[str, Scene] | None:
        """The view to export, with its title, if the workspace shows more than panels."""
        return None

    def refresh(self) -> None:
        """Bring the controls up to date with the session. Called a dozen times a second while on screen."""

    def set_theme(self, theme: Theme) -> None:
        for canvas in self.findChildren(Canvas):
            canvas.set_theme(theme)

    def remember(self, settings: QSettings) -> None:
        """Keep what should be the same at the next start."""

    def recall(self, settings: QSettings) -> None:
        """Take up what `remember` kept."""

    def stop(self) -> None:
        """The window is closing: end any work of this workspace's own."""

    def steer(self, canvas: PanelCanvas) -> None:
        """Let a canvas scrub, select, zoom and pan the open sound."""

        def to_transport(name: str) -> object:
            def slot(*values: float) -> None:
                if self.session.transport:
                    getattr(self.session.transport, name)(*values)
                    self.changed.emit()

            return slot

        canvas.changed.connect(self.changed)
        canvas.scrubbed.connect(to_transport("scrub"))
        canvas.scrub_ended.connect(to_transport("end_scrub"))
        canvas.selected.connect(to_transport("select"))
        canvas.zoomed.connect(to_transport("zoom"))
        canvas.panned.connect(to_transport("pan"))


def build(name: str, host: "MainWindow") -> Workspace:
    _, module, kind = WORKSPACES[name]
    workspace: Workspace = getattr(import_module(module), kind)(host)
    return workspace
