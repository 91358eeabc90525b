"""Reads one audio track through FFmpeg, with every sample at its true position.

A whole track is read inside a filter graph, which takes the GIL once a block. That holds only while the
timestamps agree with the count of samples. Seeks, damage and changes of format go packet by packet.
"""

import bisect
import gc
import math
import statistics
import weakref
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import av.filter
import numpy as np
from av.container import InputContainer

from dream_engine.arrays import Floats
from dream_engine.audio.sound import Damage, block_sizes, check_format, full_scale, spans
from dream_engine.errors import AudioError

# Containers that hold their own audio. Playlists, which name other files and URLs, are not among them.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,eac3,flac,flv,loas,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,"
    "mxf,nistsphere,ogg,rm,tta,w64,wav,wv"
)
_STATE_THEIR_LENGTH = {"ape", "flac", "matroska", "mov", "ogg", "wv"}
_FRAME_STEPS = {"opus": 120, "vorbis": 32}  # their frames vary in size, by multiples of this
_WITNESSES = 24  # frames whose timestamps vote on a position
_WARM_UP_S = 0.5  # decoded and dropped before a seek's target, for the decoder's state to settle
_JITTER_S = 0.1  # a smaller jump in the timestamps is the recorder's clock, not missing audio
_LONGEST_GAP_S = 3600  # a larger jump is a damaged timestamp
_LANDMARK_S = 2
_INDEX_BYTES = 2**28  # 70 hours of MP3; once FFmpeg thins its index, a seek back takes seconds

Frames = Iterator[av.AudioFrame | None]  # None stands for a packet that could not be decoded


class _Landmark(NamedTuple):
    """Where a read from the start found the frame with this timestamp."""

    position: int
    pts: int


class Track:
    """The first audio track of a file. Positions are in samples from the first one decoded."""

    def __init__(self, path: Path, *, ignore_length: bool = False) -> None:
        self._url = f"file:{path.absolute()}"
        self._options = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS}
        if ignore_length:
            self._options["ignore_length"] = "1"
        self._landmarks: list[_Landmark] = []
        self._idle: list[InputContainer] = []  # keeps the index that a seek had to build
        weakref.finalize(self, _close_all, self._idle)
        try:
            with self._open() as container:
                self._describe(container, path)
        except av.FFmpegError as error:
            raise AudioError(
                f"{path} is not audio in a known format, or its header is damaged or missing. "
                "Choose a file such as WAV, FLAC, MP3 or M4A."
            ) from error

    def blocks(self, start: int, damage: Damage) -> Iterator[Floats]:
        """(samples, channels) blocks from `start` on, with silence for what is damaged."""
        from_the_start = start == 0
        if self._container == "mov" and start <= 2 * _WARM_UP_S * self.sample_rate:
            _close_all(self._idle)  # this opens the file anew, and each copy of an hour's index takes 7 MB
        if from_the_start:
            start, whole = yield from self._read_in_graph()
            if whole:
                return
        try:
            yield from _joined(self._read_packets(start, damage, from_the_start), self.channels)
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror) from error

    def _open(self) -> InputContainer:
        options = self._options | {"indexmem": str(_INDEX_BYTES)}
        return av.open(self._url, "r", container_options=options, metadata_errors="replace")

    def _describe(self, container: InputContainer, path: Path) -> None:
        if not container.streams.audio:
            raise AudioError(f"{path} has no audio track. Choose a file with sound.")
        stream = container.streams.audio[0]
        if stream.codec_context is None:
            raise AudioError(f"{path} uses an audio codec that cannot be decoded. Convert it to WAV or FLAC.")
        head = list(islice(filter(None, _decode(container)), _WITNESSES))
        if not head:
            raise AudioError(f"{path} has a header but no samples. Choose a file with sound.")
        self.channels = head[0].layout.nb_channels
        self.sample_rate = check_format(str(path), head[0].sample_rate, self.channels)
        self._layout = head[0].layout
        self._index = stream.index
        self._container = container.format.name.split(",")[0]
        self._tick = float((stream.time_base or 0) * self.sample_rate)
        self._first_stamp = (head[0].pts or 0) * self._tick
        self._origin = self._vote(head) or 0.0
        self._phase = head[0].samples  # the encoder's delay is trimmed from the first frame
        sizes = [frame.samples for frame in head[1:-1]]
        self._step = _FRAME_STEPS.get(stream.codec_context.name) or math.gcd(*sizes) or 1

        seconds = (container.duration or 0) / av.time_base
        stated = (stream.duration or 0) * self._tick
        self.length = max(0, round(stated or seconds * self.sample_rate - self._first_stamp))
        if "ignore_length" in self._options and stream.bit_rate:
            self.length = path.stat().st_size * 8 * self.sample_rate // stream.bit_rate
        # Only an MP3 with a Xing header starts after 0. The length of others is a guess from the bit rate.
        counted = self._container in _STATE_THEIR_LENGTH or (self._container == "mp3" and stream.start_time)
        self.length_is_stated = bool(counted and self.length and (stated or len(container.streams) == 1))

    def _vote(self, frames: Iterable[av.AudioFrame]) -> float | None:
        """The first frame's time in samples, by the timestamps of all, each of which may be rounded."""
        votes, count = [], 0
        for frame in frames:
            if frame.pts is not None:
                votes.append(frame.pts * self._tick - count)
            count += frame.samples
        return statistics.median(votes) if votes else None

    def _read_in_graph(self) -> Generator[Floats, None, tuple[int, bool]]:
        """Read from the start for as long as all is regular. Returns how far, and whether that is the end."""
        position, held = 0, None
        try:
            with _filter_graph() as graph:
                for stamp, block in self._graph_blocks(graph):
                    expected = position + (0 if held is None else len(held))
                    if held is not None:  # a block is good once the next one starts on time
                        if not abs(stamp - self._origin - expected) <= self._slack():
                            return position, False
                        yield held
                    position, held = expected, block
        except (av.FFmpegError, ValueError):
            return position, False
        if held is None:
            return position, False
        if self.length_is_stated and self.length - position - len(held) > self._jitter():
            return position, False
        yield held
        return position + len(held), True

    def _graph_blocks(self, graph: av.filter.Graph) -> Iterator[tuple[float, Floats]]:
        source = graph.add(
            "amovie",
            filename=self._url,
            format_name=self._container,
            stream_index=str(self._index),
            format_opts=":".join(f"{key}={value}" for key, value in self._options.items()),
            dec_threads="1",
        )
        join = graph.add("asetnsamples", n=str(min(65_536, 262_144 // self.channels)), p="0")
        sink = graph.add("abuffersink")
        graph.link_nodes(source, join, sink).configure()
        with suppress(EOFError):
            while isinstance(frame := sink.pull(), av.AudioFrame):
                if (frame.sample_rate, frame.layout.nb_channels) != (self.sample_rate, self.channels):
                    raise ValueError("the format changes")
                stamp = math.nan if frame.time is None else frame.time * self.sample_rate
                yield stamp, _samples(frame)

    def _slack(self) -> float:
        """How far the timestamps of an undamaged track stray, in samples."""
        if self._container == "ogg" and self._step == _FRAME_STEPS["vorbis"]:
            return 1024  # FFmpeg misplaces the frames next to a change of window
        return 1.5 * self._tick if self._tick > 1 else 0.5

    def _jitter(self) -> float:
        return 0.5 if self._container == "flac" else _JITTER_S * self.sample_rate

    def _read_packets(self, start: int, damage: Damage, exact: bool) -> Iterator[Floats]:
        container, frames, position, counted = self._seek(start)
        try:
            for piece in self._pieces(frames, position, damage, mark=exact or counted):
                if position + len(piece) > start:
                    yield piece[max(0, start - position) :]
                position += len(piece)
        finally:
            if self._idle or exact:
                container.close()
            else:
                self._idle.append(container)

    def _seek(self, start: int) -> tuple[InputContainer, Frames, int, bool]:
        """Frames from a little before `start`, their position, and whether that was counted from 0."""
        lead = round(_WARM_UP_S * self.sample_rate)
        if start > 2 * lead:
            try:
                container = self._idle.pop()
            except IndexError:
                container = self._open()
            latest = start - lead
            index = bisect.bisect(self._landmarks, latest, key=lambda mark: mark.position)
            mark = self._landmarks[index - 1] if index else None
            if mark and latest - mark.position > 2 * _LANDMARK_S * self.sample_rate:
                mark = None
            stamp = mark.pts * self._tick if mark else latest + self._origin
            while stamp - lead > self._first_stamp:  # some containers land later than asked
                with suppress(av.FFmpegError):
                    container.seek(round((stamp - lead) / self.sample_rate * av.time_base))
                    frames = _decode(container)
                    found = _find_landmark(frames, mark) if mark else self._locate(frames)
                    if found and found[1] <= latest:
                        return container, found[0], found[1], mark is not None
                lead *= 4
            container.close()
        container = self._open()
        return container, _decode(container), 0, True

    def _locate(self, frames: Frames) -> tuple[Frames, int] | None:
        """The position of `frames` by their timestamps, where these can be trusted."""
        head: list[av.AudioFrame] = []
        next(filter(None, frames), None)  # a decoder trims its first frame
        for frame in frames:
            if frame is not None:
                head.append(frame)
            if head and (frame is None or len(head) == _WITNESSES):
                break
        else:
            frame = None
        stamp = self._vote(head[: self._unbroken(head)])
        if stamp is None or any(heard.sample_rate != self.sample_rate for heard in head):
            return None
        position = self._phase + self._whole_frames(stamp - self._origin - self._phase)
        return chain(head, [None] if frame is None else [], frames), position

    def _unbroken(self, frames: list[av.AudioFrame]) -> int:
        """How many of `frames` come before a jump in the timestamps."""
        for count in range(1, len(frames)):
            before, after = frames[count - 1], frames[count]
            if before.pts is None or after.pts is None:
                continue
            if abs((after.pts - before.pts) * self._tick - before.samples) > self._jitter():
                return count
        return len(frames)

    def _whole_frames(self, samples: float) -> int:
        """Undo the rounding of containers that keep time in milliseconds."""
        return round(samples / self._step) * self._step if self._tick > 1 else round(samples)

    def _pieces(self, frames: Frames, position: int, damage: Damage, mark: bool) -> Iterator[Floats]:
        """Each frame in the track's own format, and silence for the time between frames."""
        converter, form = None, None
        due: float | None = None  # the next frame's timestamp, in samples
        failed = False
        for frame in frames:
            if frame is None:
                failed = True
                continue
            pieces: list[Floats] = []
            gap = 0
            stamp = due if frame.pts is None else frame.pts * self._tick
            if stamp is not None and due is not None:
                late = stamp - due
                if (0 if failed else self._jitter()) < late < _LONGEST_GAP_S * self.sample_rate:
                    gap = self._whole_frames(late)
                if gap or failed:
                    where = f"first at {damage.time(position)}"
                    damage.note("damaged", f"some audio is damaged or missing, {where}. Silence stands in.")
            native = frame.sample_rate == self.sample_rate
            due = stamp + frame.samples if native and stamp is not None else None
            failed = False
            for first, last in spans(0, gap, self.channels):
                yield np.zeros((last - first, self.channels), np.float32)
            position += gap

            if form != (form := (frame.sample_rate, frame.format.name, frame.layout.name)):
                pieces += map(_samples, converter.resample(None) if converter else [])
                as_it_is = native and frame.layout.nb_channels == self.channels
                converter = None if as_it_is else av.AudioResampler("fltp", self._layout, self.sample_rate)
            if mark and frame.pts is not None:
                self._mark(_Landmark(position + sum(map(len, pieces)), frame.pts))
            frame.pts = None
            pieces += map(_samples, converter.resample(frame) if converter else [frame])
            position += sum(map(len, pieces))
            yield from pieces
        yield from map(_samples, converter.resample(None) if converter else [])

    def _mark(self, mark: _Landmark) -> None:
        last = self._landmarks[-1] if self._landmarks else _Landmark(0, mark.pts - 1)
        if mark.position >= last.position + _LANDMARK_S * self.sample_rate and mark.pts > last.pts:
            self._landmarks.append(mark)


@contextmanager
def _filter_graph() -> Iterator[av.filter.Graph]:
    """PyAV's graph has no close(), and its cycles would keep the file open until a garbage collection."""
    graph = av.filter.Graph()
    try:
        yield graph
    finally:
        for table in gc.get_referents(graph):
            if isinstance(table, dict):
                table.clear()


def _close_all(containers: list[InputContainer]) -> None:
    with suppress(IndexError):  # another thread may take the last
        while True:
            containers.pop().close()


def _decode(container: InputContainer) -> Frames:
    stream = container.streams.audio[0]
    decoder = stream.codec_context
    mpeg = decoder.name.startswith("mp")
    try:
        for packet in container.demux(stream):
            try:
                for frame in stream.decode(packet):
                    if mpeg:  # its first frame after a change of rate carries the old one
                        frame.sample_rate = decoder.sample_rate
                    yield frame
            except av.FFmpegError:
                yield None
    except (av.FFmpegError, IndexError):  # PyAV's IndexError: damage has made up a new stream
        yield None


def _find_landmark(frames: Frames, mark: _Landmark) -> tuple[Frames, int] | None:
    for frame in frames:
        if frame is not None and frame.pts is not None and frame.pts >= mark.pts:
            return (chain([frame], frames), mark.position) if frame.pts == mark.pts else None
    return None


def _samples(frame: av.AudioFrame) -> Floats:
    values = full_scale(frame.to_ndarray())
    return values.T if frame.format.is_planar else values.reshape(frame.samples, -1)


def _joined(pieces: Iterator[Floats], channels: int) -> Iterator[Floats]:
    for size in block_sizes(channels):
        block, count = [], 0
        for piece in pieces:
            block.append(piece)
            count += len(piece)
            if count >= size:
                break
        if not count:
            return
        yield np.concatenate(block)
