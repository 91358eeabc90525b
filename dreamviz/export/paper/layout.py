"""Shares a page among the parts of a scene, so that neighbours have common edges."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from dreamviz.export.paper.lettering import HEADING, wrapped
from dreamviz.export.paper.page import Block, Page
from dreamviz.export.paper.parts import GaugeBlock, GraphBlock, MessageBlock, ReadingsBlock, StepsBlock
from dreamviz.export.paper.plot import PlotBlock
from dreamviz.scene import Gauge, Graph, Message, Plot, Readings, Scene, Split, Steps, leaves

_BLOCKS: dict[type, Callable[[Any], Block]] = {
    Gauge: GaugeBlock,
    Graph: GraphBlock,
    Readings: ReadingsBlock,
    Steps: StepsBlock,
    Message: MessageBlock,
}
_GAP = 7.0


def lay_out(scenes: Sequence[tuple[str, Scene]]) -> Block:
    """One under another, each below its title; several are lettered a, b, c."""
    # Of panels in a row that end on the same clock, only the last names it.
    ends = [(leaves(scene) or [scene])[-1] for _, scene in scenes]
    unnamed = [
        above
        for above, below in pairwise(ends)
        if isinstance(above, Plot) and isinstance(below, Plot)
        if above.x.kind == "clock" and above.x == below.x and below.show_x
    ]
    blocks: list[Block] = []
    for index, (title, scene) in enumerate(scenes):
        letter = chr(ord("a") + index) if 1 < len(scenes) <= 26 else ""
        blocks.append(_Titled(letter, title, _block(scene, unnamed)))
    page = _Down(blocks, (1.0,) * len(blocks), gap=_GAP)
    page.share_left(page.left)
    return page


def _block(scene: Scene, unnamed: list[Plot]) -> Block:
    if isinstance(scene, Plot):
        return PlotBlock(scene, x_caption=scene not in unnamed)
    if not isinstance(scene, Split):
        return _BLOCKS[type(scene)](scene)
    if not scene.parts:
        return Block()
    blocks, weights = (
        [_block(part, unnamed) for part in scene.parts],
        scene.weights or (1.0,) * len(scene.parts),
    )
    return _Across(blocks, weights) if scene.direction == "across" else _Down(blocks, weights)


class _Titled(Block):
    def __init__(self, letter: str, title: str, block: Block) -> None:
        self.letter, self.title, self.block = letter, title, block
        self.left, self.right = block.left, block.right

    def share_left(self, left: float) -> None:
        self.left = left
        self.block.share_left(left)

    def fit(self, width: float) -> None:
        block, self._indent = self.block, 11.0 * bool(self.letter)
        block.fit(width)
        self._lines = wrapped(self.title, width + self.left - self._indent, HEADING, bold=True)
        rows = max(len(self._lines), bool(self.letter))
        self.top, self.height, self.bottom = block.top + rows * (HEADING + 3), block.height, block.bottom

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        left, top = x - self.left, y - self.top
        if self.letter:
            page.write(left, top - 1, self.letter, page.theme.text, HEADING + 1, bold=True)
        for row, line in enumerate(self._lines):
            page.write(left + self._indent, top + row * (HEADING + 3), line, page.theme.text, HEADING)
        self.block.draw(page, x, y, height)


class _Down(Block):
    def __init__(self, blocks: list[Block], weights: Sequence[float], gap: float = 2.0) -> None:
        self.blocks, self._gap = blocks, gap
        self._weights = [weight * block.stretches for block, weight in zip(blocks, weights, strict=True)]
        self.stretches = any(self._weights)
        self.left, self.right = max(b.left for b in blocks), max(b.right for b in blocks)
        self.share_left(self.left)

    def share_left(self, left: float) -> None:
        for block in self.blocks:
            block.share_left(left)

    def fit(self, width: float) -> None:
        for block in self.blocks:
            block.fit(width)
        self.top, self.bottom = self.blocks[0].top, self.blocks[-1].bottom
        self._gaps = [above.bottom + self._gap + below.top for above, below in pairwise(self.blocks)]
        stretching = [weight for weight in self._weights if weight]
        mean = sum(stretching) / max(len(stretching), 1)
        self._heights = [
            block.height * (max(weight / mean, 0.7) if weight else 1)
            for block, weight in zip(self.blocks, self._weights, strict=True)
        ]
        self.height = sum(self._heights) + sum(self._gaps)

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        spare = (height - self.height) / (sum(self._weights) or 1)
        for block, own, weight, gap in zip(
            self.blocks, self._heights, self._weights, [*self._gaps, 0], strict=True
        ):
            block.draw(page, x, y, own + spare * weight)
            y += own + spare * weight + gap


class _Across(Block):
    """Side by side; or one under another, where a narrow page would squeeze them."""

    def __init__(self, blocks: list[Block], weights: Sequence[float]) -> None:
        self.blocks, self._weights = blocks, weights
        self.stretches = any(block.stretches for block in blocks)
        self.left, self.right = blocks[0].left, blocks[-1].right
        self._gaps = [one.right + _GAP + 2 + other.left for one, other in pairwise(blocks)]
        self._stack: _Down | None = None
        self._indent = 0.0

    def share_left(self, left: float) -> None:
        self.left = left
        self.blocks[0].share_left(left)

    def fit(self, width: float) -> None:
        own = [block.own_width() for block in self.blocks]
        weights = [weight * (size is None) for weight, size in zip(self._weights, own, strict=True)]
        spare = (width - sum(self._gaps) - sum(filter(None, own))) / (sum(weights) or 1)
        self._widths = [size or spare * weight for size, weight in zip(own, weights, strict=True)]
        if spare < 0 or any(w < b.least_width for b, w in zip(self.blocks, self._widths, strict=True)):
            for block in self.blocks:
                block.largest_square = 72
            self._stack = stack = _Down(self.blocks, (1.0,) * len(self.blocks), _GAP)
            self._indent = max(0.0, stack.left - self.left)
            stack.share_left(self.left + self._indent)
            stack.fit(max(width - self._indent - max(0.0, stack.right - self.right), 10))
            self.top, self.height, self.bottom = stack.top, stack.height, stack.bottom
            return
        for block, size in zip(self.blocks, self._widths, strict=True):
            block.fit(size)
        self.top, self.bottom = max(b.top for b in self.blocks), max(b.bottom for b in self.blocks)
        self.height = max(block.height for block in self.blocks)

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        if self._stack:
            self._stack.draw(page, x + self._indent, y, height)
            return
        for block, size, gap in zip(self.blocks, self._widths, [*self._gaps, 0], strict=True):
            block.draw(page, x, y, height)
            x += size + gap
