"""A scene as figures for plotly.js."""

from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from mdscale.plot.colouring import COLOUR_SCALE, Group
from mdscale.plot.labels import placed_labels
from mdscale.plot.maps import draw_scene, point_look
from mdscale.plot.scene import Scene, View
from mdscale.plot.style import FAINT, GREY, INK, shortened
from mdscale.reporting.blocks import InteractiveMap

# Marks are SVG, which needs no graphics card and stays quick up to about this many.
MOST_DRAWN = 5_000
MOST_FOUND = 100_000

_WIDTH, _HEIGHT = 1000, 660
_PIXELS_PER_POINT = 4 / 3
_LINE_SPACING = 1.3
_SYMBOLS = {
    **{"o": "circle", "s": "square", "^": "triangle-up", "D": "diamond"},
    **{"v": "triangle-down", "P": "cross", "X": "x"},
}

Spec = dict[str, Any]


def interactive_map(scene: Scene) -> InteractiveMap:
    """The scene's views. Of a large map, a fixed random sample is drawn and can be looked up."""
    order = np.random.default_rng(0).permutation(len(scene.coordinates))
    drawn, found = (np.union1d(order[:most], scene.labelled) for most in (MOST_DRAWN, MOST_FOUND))
    views = []
    for pair in scene.panels():
        view = scene.view(pair)
        views.append(
            {
                "title": f"Dimensions {pair[0]} and {pair[1]}",
                "data": _traces(scene, view, drawn),
                "layout": _layout(scene, view, pair),
                "places": _xy(view.points[found]),
            }
        )
    return InteractiveMap(views, list(scene.coordinates.index[found]))


def _literal(text: str) -> str:
    """Plotly reads a few HTML tags in its text, so it is given entities."""
    return escape(text, quote=False).replace("\n", "<br>")


def _xy(points: ArrayLike) -> Spec:
    x, y = np.asarray(points, dtype=float).reshape(-1, 2).T
    return {
        "x": [float(f"{value:.6g}") for value in x],
        "y": [float(f"{value:.6g}") for value in y],
    }


def _traces(scene: Scene, view: View, drawn: NDArray[np.intp]) -> list[Spec]:
    regions, points = [], []
    for number, group in enumerate(scene.groups):
        shared = {"legendgroup": str(number)}
        regions += [shared | trace for trace in _regions(view, group)]
        points.append(shared | _objects(scene, view, group, drawn))
    if (resampled := scene.resampled_landmarks) is not None:
        regions += _regions(view, resampled)
    diamonds = {
        "symbol": "diamond",
        "size": 8,
        "color": "white",
        "line": {"color": scene.attribute_colour, "width": 1.3},
    }
    attributes = [
        {**_xy(table), **_named(table.index), "marker": marker, "showlegend": False}
        for table, marker in (
            (view.landmarks, diamonds),
            (view.arrows, {"opacity": 0, "color": GREY}),
        )
        if len(table)
    ]
    return regions + points + attributes


def _named(names: Any) -> Spec:
    return {
        "mode": "markers",
        "text": [_literal(name) for name in names],
        "hovertemplate": "<b>%{text}</b><br>%{x:.3~g}, %{y:.3~g}<extra></extra>",
    }


def _objects(scene: Scene, view: View, group: Group, drawn: NDArray[np.intp]) -> Spec:
    kept = np.isin(group.members, drawn)
    members, look = group.members[kept], point_look(len(drawn))
    marker: Spec = {
        # A see-through colour draws much faster than a mark with its own opacity.
        "color": to_hex((group.colour, look["alpha"]), keep_alpha=True),
        "symbol": _SYMBOLS[group.marker],
        # Plotly draws triangles smaller than its other shapes.
        "size": look["s"] ** 0.5 * _PIXELS_PER_POINT * (1.3 if group.marker in "^v" else 1),
        "line": {"color": "white", "width": look["linewidths"]},
    }
    if group.values is not None:
        bar = {
            "title": {"text": _literal(group.name), "side": "right"},
            "len": 0.6,
            "thickness": 12,
        }
        marker |= {"color": group.values[kept].tolist(), "colorscale": COLOUR_SCALE.title()}
        marker["colorbar"] = bar | {"outlinewidth": 0}
    return {
        **_xy(view.points[members]),
        **_named(scene.coordinates.index[members]),
        "marker": marker,
        "name": _literal(shortened(group.name, 22)),
        "showlegend": bool(group.name) and group.values is None,
    }


def _regions(view: View, group: Group) -> list[Spec]:
    cloud = {"mode": "markers", "marker": {"color": group.colour, "size": 3, "opacity": 0.3}}
    outline = {
        "mode": "lines",
        "fill": "toself",
        "fillcolor": f"{group.colour}1F",
        "line": {"color": f"{group.colour}59", "width": 1},
    }
    quiet = {"hoverinfo": "skip", "showlegend": False}
    return [
        _xy(region.points) | (cloud if region.is_cloud else outline) | quiet
        for region in view.regions
        if region.owner in group.members
    ]


def _layout(scene: Scene, view: View, pair: tuple[int, int]) -> Spec:
    has_key = len(scene.groups) > 1 or scene.groups[0].name or scene.groups[0].values is not None
    margin = {"l": 60, "r": 180 if has_key else 10, "t": 30, "b": 50}
    printed = _printed(scene, pair, _WIDTH - margin["l"] - margin["r"], _HEIGHT - 80)
    axis = {
        "showgrid": False,
        "zerolinecolor": FAINT,
        "linecolor": FAINT,
        "mirror": True,
        "nticks": 8,
    }
    across, up = ({**axis, "title": {"text": _literal(title)}} for title in view.axis_titles)
    return {
        "width": _WIDTH,
        "height": _HEIGHT,
        "margin": margin | {"autoexpand": False},
        "font": {"family": "Arial, 'Liberation Sans', sans-serif", "color": GREY, "size": 13},
        "xaxis": across | {"range": printed.get_xlim()},
        "yaxis": up | {"range": printed.get_ylim(), "scaleanchor": "x"},
        "legend": {"font": {"color": INK}, "itemsizing": "constant", "tracegroupgap": 0},
        "hovermode": "closest",
        "annotations": _arrows(view, scene.attribute_colour) + _labels(printed),
    }


def _printed(scene: Scene, pair: tuple[int, int], width: int, height: int) -> Axes:
    """The printed map at the same size, whose limits and label places this one borrows."""
    figure = Figure((width / 96, height / 96))
    ax = draw_scene(scene, ax=figure.add_subplot(), dimensions=pair)
    ax.set_position((0, 0, 1, 1))
    ax.set_axis_off()
    for text in ax.texts:
        text.set_linespacing(_LINE_SPACING)
    figure.draw_without_rendering()
    return ax


def _labels(printed: Axes) -> list[Spec]:
    return [
        {
            "x": float(text.xy[0]),
            "y": float(text.xy[1]),
            "ax": text.xyann[0] * _PIXELS_PER_POINT,
            "ay": -text.xyann[1] * _PIXELS_PER_POINT,
            "text": _literal(text.get_text()),
            "font": {
                "color": text.get_color(),
                "size": float(text.get_fontsize()) * _PIXELS_PER_POINT,
                "style": text.get_fontstyle(),
                "weight": text.get_fontweight(),
            },
            **{"arrowcolor": GREY if has_leader else "rgba(0,0,0,0)", "arrowwidth": 0.7},
            **{"arrowhead": 0, "standoff": 5, "borderpad": 0},
        }
        for text, has_leader in placed_labels(printed)
    ]


def _arrows(view: View, colour: str) -> list[Spec]:
    start = {"ax": float(view.origin[0]), "ay": float(view.origin[1]), "axref": "x", "ayref": "y"}
    look = {
        "text": "",
        "arrowhead": 2,
        "arrowsize": 1.3,
        "arrowwidth": 1.1,
        "arrowcolor": f"{colour}99",
    }
    return [{"x": x, "y": y} | start | look for x, y in view.arrows.to_numpy().tolist()]
