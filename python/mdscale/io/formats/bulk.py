"""The regular rows of a big text file, which Arrow splits on all cores."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mdscale.io.column import Column
from mdscale.io.formats.decoding import Content
from mdscale.io.table import Table

_INTEGERS = re.compile(r"((0|-?[1-9][0-9]{0,17}) )+")
_DECIMALS = re.compile(r"(?:-?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)? )+")
_TYPED_BY = 100


def with_bulk(
    head: Table, n_kept: int, data: Content, start: int, line: int, separator: str
) -> Table | None:
    """The first ``n_kept`` rows of ``head``, and then those from byte ``start`` and ``line`` on.

    If none is kept, columns that start with numbers are tried as such, which is far quicker.
    """
    bulk = None
    if not n_kept:
        types = [_number_type(c, is_label=not (i or c.name)) for i, c in enumerate(head.columns)]
        bulk = _split(data, start, types, separator)
    if not (bulk := bulk or _split(data, start, [pa.string()] * len(head.columns), separator)):
        return None
    columns = [
        replace(
            c, cells=pa.chunked_array(c.cells[:n_kept].chunks + rest.chunks) if n_kept else rest
        )
        for c, rest in zip(head.columns, bulk, strict=True)
    ]
    lines = np.arange(line - n_kept, line + len(bulk[0]), dtype=np.int32)
    lengths = np.full(len(lines), len(bulk), np.int32)
    lines[:n_kept], lengths[:n_kept] = head.lines[:n_kept], np.asarray(head.lengths)[:n_kept]
    return replace(head, columns=columns, lines=lines, lengths=lengths)


def _count_quotes(data: pa.Buffer) -> int:
    parts = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // 2**20)
    return sum(int(np.count_nonzero(part == ord('"'))) for part in parts)


def _number_type(column: Column, is_label: bool) -> pa.DataType:
    texts = list(filter(None, column.cells[:_TYPED_BY].to_pylist()))
    joined = " ".join([*texts, ""])
    if joined.count(" ") > len(texts):
        return pa.string()
    if _INTEGERS.fullmatch(joined):
        known = list(map(int, texts))
        size = max(map(abs, known))
        # Ids count up and outgrow a small type; answers do neither.
        is_small = size < 1000 and known != sorted(known)
        return pa.int16() if is_small else pa.int32() if size < 1e6 else pa.int64()
    # Among labels, 1.10 is not 1.1.
    has_fractions = column.decimal == "." and "." in joined and not is_label
    return pa.float64() if has_fractions and _DECIMALS.fullmatch(joined) else pa.string()


def _split(
    data: Content, start: int, types: Sequence[pa.DataType], separator: str
) -> list[pa.ChunkedArray] | None:
    """The columns of the rows from byte ``start`` on; None unless each row has all its cells."""
    from pyarrow import csv

    rest, quoted = pa.py_buffer(data)[start:], data.find(b'"', start) >= 0
    # Arrow knows nothing of padding, and takes an unclosed quote to run to the end of the file.
    if separator == " " and data.find(b"  ") >= 0:
        return None
    if quoted and (_count_quotes(rest) % 2 or data.find(f'{separator} "'.encode()) >= 0):
        return None
    names = [str(i) for i in range(len(types))]
    # Enough blocks for all cores, and few enough that each column's part is worth a call.
    block_size = max(min(len(rest) // 8, 1 << 22), 1 << 18, min(len(types) << 12, 1 << 25))
    try:
        columns: list[pa.ChunkedArray] = csv.read_csv(
            rest,
            csv.ReadOptions(
                use_threads=len(rest) > block_size, block_size=block_size, column_names=names
            ),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=["", " "],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ).columns
    except pa.ArrowInvalid:
        return None
    return columns
