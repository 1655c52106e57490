"""The look that all pictures share. Matplotlib's own settings are left as they were."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine

from mdscale.errors import InputError
from mdscale.io.atomic import atomic_write

# Okabe and Ito's colours without their faint yellow, then four of Paul Tol's muted ones.
PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#999933", "#882255", "#44AA99"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
BLUE, ORANGE = PALETTE[:2]
# Orange that is dark enough for text.
ACCENT = "#B84F00"
INK, GREY, PALE, FAINT = "#1F2933", "#66727F", "#A7B0B9", "#DDE2E7"
CHART_SIZE = (7.0, 4.4)
MAP_SIZE = (9.6, 6.6)
# Beyond this many marks a vector file grows large and slow, so they are stored as pixels.
MOST_VECTOR_MARKS = 2_000

# Each glyph comes from the first installed font that has it.
_FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),
    *("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
)


@cache
def fonts() -> list[str]:
    """The installed fonts among those that pictures prefer."""
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _FONTS if name in installed]


def page_layout() -> ConstrainedLayoutEngine:
    """A layout that leaves a margin round the picture."""
    return ConstrainedLayoutEngine(w_pad=0.14, h_pad=0.14)


def new_figure(size: tuple[float, float]) -> Figure:
    """A figure that ``plt.show()`` and notebooks know of."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=size, layout=page_layout(), facecolor="white")


@contextmanager
def canvas(ax: Axes | None, size: tuple[float, float] = CHART_SIZE) -> Iterator[Axes]:
    """Styled axes, new unless given. Text made inside the block shows as typed, ``$`` included."""
    if ax is None:
        ax = new_figure(size).add_subplot()
    settings: dict[Any, Any] = {
        "font.family": fonts(),
        "font.size": 10,
        "text.color": INK,
        "text.parse_math": False,
        "text.usetex": False,
        "legend.frameon": False,
    }
    with mpl.rc_context(settings):
        ax.set_prop_cycle(color=PALETTE)
        ax.set_axisbelow(True)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(FAINT)
        ax.tick_params(color=FAINT, labelcolor=GREY, labelsize=9, labelfontfamily=fonts())
        for label in (ax.xaxis.label, ax.yaxis.label):
            label.set(color=GREY, fontsize=10, fontfamily=fonts(), parse_math=False, usetex=False)
        yield ax


def headline(ax: Axes, title: str, subtitle: str = "") -> None:
    """A bold title at the left, over a quiet line that says how to read the picture."""
    inches = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
    lines = textwrap.wrap(subtitle, max(30, int(inches * 18)))
    look: dict[str, Any] = {"fontfamily": fonts(), "parse_math": False, "usetex": False}
    pad = 10 + 12 * len(lines)
    ax.set_title(title, loc="left", y=1, pad=pad, fontsize=14, fontweight="bold", color=INK, **look)
    if lines:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        text = "\n".join(lines)
        ax.annotate(text, (0, 1), (0, 7), va="bottom", fontsize=9.5, color=GREY, **place, **look)


def name_ticks(ax: Axes, names: list[str]) -> None:
    """Label the rows 0, 1, … of a horizontal bar chart, the first at the top."""
    labels = [shortened(name) for name in names]
    ax.set_yticks(range(len(names)), labels, parse_math=False, usetex=False)
    ax.tick_params(axis="y", length=0, labelcolor=INK, labelsize=10)
    ax.set_ylim(len(names) - 0.4, -0.6)


def shortened(name: str, most: int = 48) -> str:
    """A name with its middle cut out if it is long: questions often differ only at their ends."""
    start = most // 3
    return name if len(name) <= most else f"{name[:start]}…{name[start + 1 - most :]}"


def save(ax: Axes, path: str | PathLike[str], dpi: int = 200) -> None:
    """Write the figure that holds ``ax``, whole or not at all, in the format of the suffix."""
    figure = ax.figure.figure
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in figure.canvas.get_supported_filetypes():
        raise InputError(f"'{path}' does not name a picture format. End it in .png, .svg or .pdf.")
    with atomic_write(path) as temporary:
        figure.savefig(temporary, format=suffix, dpi=dpi)
