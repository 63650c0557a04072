"""Word clouds for print: placed by `wordcloud`, at the survey's sizes, and checked to hold every word."""

import math
from typing import TYPE_CHECKING, NamedTuple

from analysis.clouds import SCALES, Cloud

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

_SMALLEST = 20
_MARGIN = 5
ASPECT = 1.6
_INKS = ("#555555", "#1f4e79", "#0b2540")


class Placed(NamedTuple):
    """`outline` is the word's letters where they stand, in a plane whose y points up."""

    word: str
    size: int
    outline: "Path"


def place_words(cloud: Cloud) -> list[Placed]:
    """`wordcloud` shrinks or drops what does not fit, so the oval grows until it has done neither."""
    import numpy as np
    from matplotlib.font_manager import findfont
    from matplotlib.transforms import Affine2D
    from wordcloud import WordCloud

    from analysis.reports import fonts

    if not cloud:
        return []
    pixels = [round(_SMALLEST * SCALES[size]) for _, size in cloud]
    outlines = [_outline(word, size) for (word, _), size in zip(cloud, pixels, strict=True)]
    boxes = [_box(outline) for outline in outlines]
    # wordcloud measures in one font and shapes no script, so it places a bar as wide as each word instead.
    bars = [_bar(box[2], size, index) for index, (box, size) in enumerate(zip(boxes, pixels, strict=True))]
    wanted = dict(zip(bars, pixels, strict=True))
    area = sum((box[2] + _MARGIN) * (size + _MARGIN) for box, size in zip(boxes, pixels, strict=True))
    width = max(math.sqrt(1.9 * area * ASPECT), max(box[2] for box in boxes) + 2 * _SMALLEST)
    while True:
        y, x = np.ogrid[-1 : 1 : round(width / ASPECT) * 1j, -1 : 1 : round(width) * 1j]  # type: ignore[misc]
        layout = WordCloud(
            font_path=findfont(fonts.BASE_FAMILY),
            mask=255 * (abs(x) ** 2.6 + abs(y) ** 2.6 > 1).astype(np.uint8),
            max_words=len(cloud),
            max_font_size=max(pixels),
            min_font_size=min(pixels),
            # One step below the wanted size ends the attempt, rather than shrinking the word.
            font_step=max(pixels),
            relative_scaling=1,
            prefer_horizontal=1,
            margin=_MARGIN,
            color_func=lambda *_, **__: "black",
            random_state=0,
        ).generate_from_frequencies(wanted)
        if {bar: size for (bar, _), size, *_ in layout.layout_} == wanted:
            break
        width *= 1.06
    corners = {bar: corner for (bar, _), _, corner, *_ in layout.layout_}
    placed = []
    for (word, size), outline, bar, box in zip(cloud, outlines, bars, boxes, strict=True):
        top, left = corners[bar]
        shift = Affine2D().translate(left - box[0], -top - 0.6 * wanted[bar] - box[1] - box[3] / 2)
        placed.append(Placed(word, size, outline.transformed(shift)))
    return placed


def _outline(word: str, pixels: int) -> "Path":
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    from analysis.reports import fonts

    text = fonts.drawable(word.replace("\n", " "))
    vertices, codes = text_to_path.get_text_path(FontProperties(family=fonts.families_for(text)), text)
    if not len(vertices):
        return Path([(0, 0)])
    return Path([(x * pixels / 100, y * pixels / 100) for x, y in vertices], codes)


def _box(outline: "Path") -> tuple[float, float, float, float]:
    """Left, bottom, width and height. Control points bound the curves, and are far quicker to measure."""
    from matplotlib.path import Path

    points = outline.vertices if outline.codes is None else outline.vertices[outline.codes != Path.CLOSEPOLY]
    low, high = points.min(axis=0), points.max(axis=0)
    return low[0], low[1], high[0] - low[0], high[1] - low[1]


def _bar(width: float, pixels: int, index: int) -> str:
    """Full blocks are 0.77 em wide and 1.2 em tall. Spaces of no width make each bar unique."""
    return "█" * max(1, math.ceil(width / (0.77 * pixels))) + "\u200b" * index


def draw_clouds(panels: "list[tuple[Axes, Cloud]]") -> None:
    """Draw each cloud on its axes, all at one scale, so that a size means the same in each."""
    from matplotlib.patches import PathPatch
    from matplotlib.transforms import Bbox

    clouds = [place_words(cloud) for _, cloud in panels]
    bounds = [
        Bbox.union([Bbox.from_bounds(*_box(word.outline)) for word in words] or [Bbox.unit()])
        for words in clouds
    ]
    reach = 0.52 * max(max(box.width, box.height * ASPECT) for box in bounds)
    for (axes, _), words, box in zip(panels, clouds, bounds, strict=True):
        for word in words:
            ink = _INKS[word.size * len(_INKS) // len(SCALES)]
            axes.add_artist(PathPatch(word.outline, facecolor=ink, linewidth=0, in_layout=False))
        x, y = box.corners().mean(axis=0)
        axes.set(xlim=(x - reach, x + reach), ylim=(y - reach / ASPECT, y + reach / ASPECT), aspect="equal")
        axes.set_axis_off()
