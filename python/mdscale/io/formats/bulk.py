"""The regular rows of a big text file, which Arrow splits on all cores."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mdscale.io.column import Column, parse_floats
from mdscale.io.formats.decoding import Content
from mdscale.io.table import Table

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def with_bulk(head: Table, data: Content, start: int, line: int, separator: str) -> Table | None:
    """``head`` and then the rows from byte ``start`` on; None unless each has all its cells."""
    quoted = data.find(b'"', start) >= 0
    # Arrow knows nothing of padding, and takes an unclosed quote to run to the end of the file.
    if separator == " " and data.find(b"  ") >= 0:
        return None
    rest = pa.py_buffer(data)[start:]
    if quoted and (_count_quotes(rest) % 2 or data.find(f'{separator} "'.encode()) >= 0):
        return None
    texts = [column.cells for column in head.columns]
    typed = list(map(_as_numbers, head.columns)) if head.has_header else texts
    for tops in (typed, texts):
        if (bulk := _split(rest, [top.type for top in tops], separator, quoted)) is not None:
            return _joined(head, tops, bulk, line)
    return None


def _count_quotes(data: pa.Buffer) -> int:
    parts = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // 2**20)
    return sum(int(np.count_nonzero(part == ord('"'))) for part in parts)


def _as_numbers(column: Column) -> pa.ChunkedArray:
    """Cells that are plain numbers so far are expected to go on so, which is far quicker."""
    texts = [text for text in column.cells.to_pylist() if text]
    if texts and all(map(_PLAIN_INTEGER.fullmatch, texts)):
        known = list(map(int, texts))
        size = max(map(abs, known))
        # Ids count up and outgrow a small type; answers do neither.
        is_small = size < 1000 and known != sorted(known)
        return column.cells.cast(
            pa.int16() if is_small else pa.int32() if size < 1e6 else pa.int64()
        )
    # Under a blank header, numbers such as 1.10 are row labels.
    if column.decimal == "." and column.name and any("." in text for text in texts):
        return parse_floats(column.cells) or column.cells
    return column.cells


def _split(
    data: pa.Buffer, types: Sequence[pa.DataType], separator: str, quoted: bool
) -> pa.Table | None:
    from pyarrow import csv

    names = [str(i) for i in range(len(types))]
    # Enough blocks for all cores, and few enough that each column's part is worth a call.
    block_size = max(min(len(data) // 16, 1 << 22), 1 << 18, len(types) << 14)
    try:
        return csv.read_csv(
            data,
            csv.ReadOptions(column_names=names, block_size=block_size),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=["", " "],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _with_nulls(cells: pa.Array) -> pa.Array:
    """Empty text as null. This is quicker afterwards than as an option of the parser."""
    if not pa.types.is_string(cells.type):
        return cells
    ends = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)
    filled = ends[1:] > ends[:-1]
    if filled.all():
        return cells
    validity = pa.array(filled).buffers()[1]
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(ends), cells.buffers()[2], validity)


def _joined(head: Table, tops: Sequence[pa.ChunkedArray], bulk: pa.Table, line: int) -> Table:
    columns = [
        replace(
            column,
            cells=pa.chunked_array(top.chunks + list(map(_with_nulls, rest.chunks)), top.type),
        )
        for column, top, rest in zip(head.columns, tops, bulk.columns, strict=True)
    ]
    lines = np.arange(line - head.n_rows, line + len(bulk), dtype=np.int32)
    lines[: head.n_rows] = head.lines
    lengths = np.full(len(lines), len(columns), np.int32)
    lengths[: head.n_rows] = np.asarray(head.lengths)
    return replace(head, columns=columns, lines=lines, lengths=lengths)
