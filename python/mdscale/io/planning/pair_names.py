"""Two objects under one name, such as ``Cola - Tea``: in headers, or in the cells of a column."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import pyarrow as pa

from mdscale.io.cells import is_word
from mdscale.io.column import Column
from mdscale.io.options import ReadOptions
from mdscale.io.planning.names import Parts, two_labels
from mdscale.io.refusal import Refusal, Way
from mdscale.io.table import Table


def pair_headers(columns: Sequence[Column]) -> dict[Column, Parts]:
    """The columns named for two objects, if most are and the objects occur on both sides."""
    parts = two_labels(columns, one_set=True)
    first, second = ({pair[side] for pair in parts.values()} for side in (0, 1))
    is_pairs = 2 * len(parts) > len(columns) and 2 * len(first & second) >= len(first | second) - 2
    # 2.1 and 2.2 are questions. Few who rate pairs compare an object with itself.
    n_alone = len({a for a, b in parts.values() if a == b})
    return parts if is_pairs and first & second and n_alone in (0, len(first | second)) else {}


def split_pairs(table: Table, options: ReadOptions) -> Table:
    """The table with a column for each side, if one goes through the pairs of some objects."""
    if table.tool or options.metric or options.layout not in (None, "pairs", "ratings"):
        return table
    for at, column in enumerate(table.columns[:3]):
        if column.is_numeric or column.first.isalnum() or not 2 < len(column.levels.texts) < 5000:
            continue
        named = [Column(column.cells, name=text) for text in column.levels.texts]
        parts = pair_headers(named)
        objects = set(chain(*parts.values()))
        if len(parts) > max(0.8 * len(named), len(objects) ** 2 / 8) and all(map(is_word, objects)):
            for text in (own.name for own in named if own not in parts):
                place = table.place(column.levels.first_row(text))
                raise Refusal(
                    f"The cells of {column} name two objects each, but for {text!r} ({place}).",
                    Way("its rows are the objects", {"layout": "features"}),
                )
            first, second = (
                replace(column, cells=pa.chunked_array([pa.array(side).take(column.levels.codes)]))
                for side in zip(*parts.values(), strict=True)
            )
            columns = list(table.columns)
            columns[at : at + 1] = first, replace(second, position=0, name=f"{column.title} (2)")
            return table.noting(f"Each cell of {column} names two objects.", columns=columns)
    return table
