"""The options of the models beyond one matrix, and the views or waves that they gather."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mdscale.cli.paths import PATH
from mdscale.cli.reading import read_about_objects
from mdscale.errors import InputError
from mdscale.io.options import DEFAULT_METRIC, ReadOptions

if TYPE_CHECKING:
    from mdscale.io.layouts.result import Reading

_NUMBER = {"type": click.FloatRange(0), "metavar": "X"}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "--also": ("Another view, or the next wave. Repeatable.", {"type": PATH, "multiple": True}),
    "--by": ("Split the respondents into waves or views.", {"metavar": "COLUMN"}),
    "--features": ("A table of the objects' attributes, as one more view.", {"type": PATH}),
    "--fusion": ("How views are joined.", {"type": click.Choice(["joint", "average", "cca"])}),
    "--smoothness": ("The price of movement between waves. [default: 0.1]", _NUMBER),
    "--window": ("Waves on each side that a map fits too.", {"type": int, "metavar": "N"}),
    "--conditionality": (
        "Whether unfolding compares answers only within rows.",
        {"type": click.Choice(["row", "matrix"])},
    ),
    "--constraint": (
        "For constrained MDS. [default: linear]",
        {"type": click.Choice(["linear", "diagonal", "sphere", "fixed"])},
    ),
    "--design": ("The attributes or fixed coordinates of the objects.", {"type": PATH}),
}


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """A decorator that adds the options above."""
    for name, (text, settings) in reversed(_OPTIONS.items()):
        click.option(name, help=text, **settings)(command)
    return command


def gather_sources(
    file: Path, reading: "Reading", options: ReadOptions, settings: Mapping[str, Any]
) -> Any:
    """The views or waves: one per file, one per value of a column, or the file's matrices."""
    from mdscale.io.reading import read_with

    also, by, table = settings.get("also", ()), settings.get("by"), settings.get("features")
    if also and by:
        raise InputError("Give either --also or --by, not both.")
    if not (also or by or table):
        if reading.layout == "ratings":
            return reading.data
        raise InputError(
            "This method needs several views or waves. Add files with --also, split respondents "
            "with --by COLUMN, or stack the matrices in one file."
        )
    # A plain table beside a matrix can only describe the objects of its rows.
    among = ("matrix", "features") if reading.layout == "matrix" else (reading.layout,)
    others = [read_with(path, replace(options, extra=()), among, DEFAULT_METRIC) for path in also]
    files = zip([file, *also], [reading, *others], strict=True)
    parts = _split(reading, by) if by else [(path.stem, each.data) for path, each in files]
    if table:
        parts.append((table.stem, read_about_objects(table)))
    if len(dict(parts)) < len(parts):
        return [data for _, data in parts]
    return dict(parts)


def _split(reading: "Reading", column: str) -> list[tuple[str, Any]]:
    """Numbers are put in order; other labels come as the file first has them."""
    import pandas as pd

    if reading.layout == "features":
        raise InputError("--by splits respondents. For features, give a file per wave with --also.")
    labels = reading.extra[column]
    if labels.isna().any():
        raise InputError(
            f"{labels.isna().sum():,} row(s) have no {column!r}. Fill in or drop them."
        )
    found = pd.Series(list(labels.unique()), dtype=object)
    if (numbers := pd.to_numeric(found, errors="coerce")).notna().all():
        found = found[numbers.argsort()]
    parts = []
    for label in found:
        part = reading.data.subset((labels == label).to_numpy())
        # Together the parts use every respondent, whatever each says of itself.
        part._given_remarks = reading.data._given_remarks
        parts.append((f"{label:g}" if isinstance(label, float) else str(label), part))
    return parts
