"""SurveyMonkey's expanded export, which has a column for each choice of each item."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from mdscale.io import scales
from mdscale.io.cells import is_number, key
from mdscale.io.coding import given_scale
from mdscale.io.column import Column
from mdscale.io.options import ReadOptions
from mdscale.io.table import Table


def join_choices(table: Table, options: ReadOptions) -> Table:
    """The table with one column for each item whose columns are the choices of a scale."""
    if options.layout not in (None, "questionnaire", "ratings"):
        return table
    columns = []
    for question, group in groupby(table.columns, lambda column: column.question):
        boxes = list(group)
        columns += (_as_items(boxes, options) if question else None) or boxes
    if len(columns) == len(table.columns):
        return table
    table.check_rectangular()
    lengths = None if table.lengths is None else np.full(table.n_rows, len(columns))
    note = "The columns for each choice of an item were read as one."
    return table.noting(note, columns=columns, lengths=lengths)


def _as_items(boxes: list[Column], options: ReadOptions) -> list[Column] | None:
    """The items of one question. Either an item or a choice may have a dash of its own."""
    given = {*given_scale(boxes[0], options), *map(key, options.missing)}
    cuts = ([cut(box.item, " - ")[::2] for box in boxes] for cut in (str.rpartition, str.partition))
    for parts in (*cuts, [("", box.item) for box in boxes]):
        named = dict(zip(parts, boxes, strict=True))
        items, choices = (list(dict.fromkeys(side)) for side in zip(*named, strict=True))
        is_scale = all(key(c) in given or is_number(c) or scales.is_known(c) for c in choices)
        if not (is_scale and len(items) < len(named) == len(boxes) == len(items) * len(choices)):
            continue
        filled = [named[item, choice].cells.is_valid() for item in items for choice in choices]
        ticks = np.reshape([cells.to_numpy() for cells in filled], (len(items), len(choices), -1))
        if ticks.sum(axis=1).max() > 1 or any(len(box.sample) > 1 for box in boxes):
            return None
        return [_item(boxes[0], item, choices, own) for item, own in zip(items, ticks, strict=True)]
    return None


def _item(box: Column, item: str, choices: list[str], ticks: np.ndarray) -> Column:
    cells = pa.array(choices).take(pa.array(ticks.argmax(axis=0), mask=~ticks.any(axis=0)))
    question, item = (box.question, item) if item else ("", box.question)
    joined = replace(box, cells=pa.chunked_array([cells]), question=question, item=item)
    return replace(joined, name=joined.full_name)
