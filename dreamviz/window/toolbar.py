"""The bar along the top: sources, transport, the clock and the workspaces."""

import math
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QToolBar, QToolButton, QWidget

from dream_engine.audio.devices import Device, list_devices
from dreamviz.render.icons import icon
from dreamviz.session.jobs import Job
from dreamviz.session.session import Session
from dreamviz.theme import Theme
from dreamviz.ticks import clock
from dreamviz.window.widgets import Caption, plain_menu_text, tool_button

_METER_DB = 60


class DeviceMenu(QMenu):
    """The microphones, looked up whenever it opens. Listing them opens none."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Input device", parent)
        self._session = session
        self.aboutToShow.connect(self._look)

    def _look(self) -> None:
        if self.isEmpty():
            self.addAction("Looking for microphones…").setEnabled(False)
        self._session.jobs.start(Job(""), list_devices, self._fill, self._fail)

    def _fail(self, error: Exception) -> None:
        self._fill([])
        self._session.notices.trouble(error, topic="microphone")

    def _fill(self, devices: list[Device]) -> None:
        self.clear()
        inputs = [device for device in devices if device.inputs]
        several = len({device.host_api for device in inputs}) > 1
        names: dict[int | None, str] = {None: "System default"}
        names |= {d.index: f"{d.name} ({d.host_api})" if several else d.name for d in inputs}
        if not inputs:
            self.addAction("No microphone was found").setEnabled(False)
            return
        for index, name in names.items():
            action = self.addAction(plain_menu_text(name), partial(self._session.listening.use, index))
            action.setCheckable(True)
            action.setChecked(index == self._session.listening.device)


class Toolbar(QToolBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction], *trailing: QWidget) -> None:
        super().__init__("Toolbar")
        self.setMovable(False)
        self.setIconSize(QSize(18, 18))
        self.toggleViewAction().setVisible(False)
        self._session, self._play = session, actions["play"]
        self._icon: tuple[str, Theme] | None = None
        self.buttons: dict[str, QToolButton] = {}

        def add(**names: str) -> None:
            for key, text in names.items():
                self.buttons[key] = tool_button(actions[key], text)
                self.buttons[key].setIconSize(self.iconSize())
                self.addWidget(self.buttons[key])

        add(open="Open", listen="Microphone")
        self.devices = DeviceMenu(session, self)
        self.buttons["listen"].setMenu(self.devices)
        self.buttons["listen"].setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.level = QProgressBar(textVisible=False, maximum=_METER_DB, value=0)
        self.level.setFixedWidth(72)
        self.level.setStyleSheet("QProgressBar { margin-left: 8px; }")
        self.level.setToolTip(f"Input level, from −{_METER_DB} to 0 dB of full scale")
        self.level.setAccessibleName("Input level")
        self.addWidget(self.level)
        self.addSeparator()
        add(start="", previous="", play="", next="", end="", loop="")
        self.clock = Caption("00:00.00 / 00:00.00")
        self.addWidget(self.clock)
        self.addSeparator()
        add(zoom_out="", zoom_in="", zoom_fit="")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for widget in (gap, *trailing):
            self.addWidget(widget)

    def refresh(self, theme: Theme) -> None:
        transport, microphone = self._session.transport, self._session.listening.microphone
        level = microphone.level if microphone else 0.0
        if (value := max(0, round(_METER_DB + 20 * math.log10(max(level, 1e-9))))) != self.level.value():
            self.level.setUpdatesEnabled(False)  # or it would repaint at once, apart from the next picture
            self.level.setValue(value)
            self.level.setUpdatesEnabled(True)
        playhead, duration = (transport.view.playhead, transport.view.duration) if transport else (0.0, 0.0)
        self.clock.setText(f"  {clock(playhead)} / {clock(duration)}")
        self.clock.set_widest(f"  {clock(duration)} / {clock(duration)} ".translate(_WIDEST_DIGIT))
        wanted = "pause" if transport and (transport.playing or transport.following) else "play", theme
        if wanted != self._icon:
            self._icon = wanted
            self._play.setIcon(icon(*wanted))


_WIDEST_DIGIT = str.maketrans("123456789", "0" * 9)
