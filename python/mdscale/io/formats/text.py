"""Delimited text. Python splits the first rows, which may be anything; Arrow splits the bulk."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from mdscale.errors import InputError
from mdscale.io.cells import decimal_mark, is_number, to_number
from mdscale.io.column import Column
from mdscale.io.formats.bulk import with_bulk
from mdscale.io.formats.decoding import Content, read_utf8
from mdscale.io.formats.limits import check_shape
from mdscale.io.formats.phylip import is_phylip, phylip_rows
from mdscale.io.headers import HEAD_ROWS, find_header
from mdscale.io.options import SEPARATORS, ReadOptions, flag
from mdscale.io.table import Table, text_columns

_HEAD_BYTES = 1 << 13
_SNIFFED_WIDTH = 160
_SEPARATOR_HINT = re.compile(rb'"?sep=([,;\t|])"?[,;]*(?=[\r\n])')


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    line: int
    last_line: int = 0
    end: int = 0


def read_text(path: Path, options: ReadOptions) -> Table:
    data, notes = read_utf8(path, options.encoding)
    separator = options.separator
    if hint := _SEPARATOR_HINT.match(data):
        data, separator = data[hint.end() :], separator or hint[1].decode()
    first_lines = [line for line in islice(_lines(data), 40) if line.strip()]
    if is_phylip(first_lines):
        table = _read_phylip(data, first_lines, options.decimal)
        columns = [replace(table.columns[0], name="name"), *table.columns[1:]]
        return replace(table, columns=columns, values="dissimilarity", notes=notes)
    separator = separator or _separator(first_lines)
    table = _read_delimited(data, separator, options.decimal).noting(*notes)
    is_mothur = path.suffix.lower() == ".dist"
    return replace(table, values="dissimilarity") if is_mothur else table


def _lines(data: Content) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8", newline="")


def _separator(first_lines: list[str]) -> str:
    lines = [line.strip(" \r\n") for line in first_lines if not line.startswith("# ")]
    # The sniffer would also try these as quotation marks and escapes, and find a tie.
    sample = re.sub(r"['~\\]", "", "\n".join(map(_start_of, lines[:20])))
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) < 2:
        return "".join(present) or ","
    # Spaces within names do not make a regular table's separator doubtful. Decimal commas do.
    counts = {line.count(present[0]) for line in lines[:20]}
    is_regular = len(counts) == 1 and min(counts) > 1 and not re.search(r"\d,\d", lines[0])
    if is_regular and present[1:] == [" "]:
        return present[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    if dialect is None:
        raise InputError(f"The separator between cells is unclear. Give {flag('separator')}.")
    return dialect.delimiter or ","


def _start_of(line: str) -> str:
    """Enough of a line to show its separator, not cut inside quotation marks."""
    if line.count('"') % 2:
        return line
    start = line[:_SNIFFED_WIDTH]
    return start + '"' * (start.count('"') % 2)


def _records(data: Content, separator: str) -> Iterator[_Record]:
    end = line = 0

    def trimmed_lines() -> Iterator[str]:
        nonlocal end
        for text in _lines(data):
            end += len(text.encode())
            yield text.rstrip(" \r\n") + "\n"

    reader = csv.reader(trimmed_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield _Record(cells, line + 1, reader.line_num, end)
            line = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {line + 1} cannot be split into cells ({error}). Check its quotation marks, "
            "and whether the file is cut short."
        ) from error


def _read_delimited(data: Content, separator: str, mark: str | None) -> Table:
    records = _records(data, separator)
    head: list[_Record] = []
    for record in records:
        head.append(record)
        if record.end > _HEAD_BYTES and len(head) >= HEAD_ROWS:
            if table := _read_big(head, data, separator, mark):
                return table
            break
    return find_header(_table([*head, *records], mark, separator))


def _read_big(head: list[_Record], data: Content, separator: str, mark: str | None) -> Table | None:
    cells = _table(head, mark, separator)
    named = find_header(cells)
    if named.n_rows and len(named.columns) == len(cells.columns) and _is_settled(named):
        start = max((record.end for record in head if record.line < named.lines[0]), default=0)
        if table := with_bulk(named, 0, data, start, named.lines[0], separator):
            return table
    table = with_bulk(cells, len(head), data, head[-1].end, head[-1].last_line + 1, separator)
    return table and find_header(table)


def _is_settled(head: Table) -> bool:
    """Whether later rows cannot change whether a first row of numbers is a header."""
    if head.has_header:
        return not head.names[0] or not any(map(is_number, head.names))
    (first,) = head.rows(0, 1)
    return bool(first[0]) and any(to_number(cell) % 1 > 0 for cell in first)


def _read_phylip(data: Content, first_lines: list[str], mark: str | None) -> Table:
    count, top = int(first_lines[0]), first_lines[1:3]
    # Arrow can split a square with tabs.
    if len(data) > _HEAD_BYTES and all(line.count("\t") == count for line in top):
        first, *head = islice(_records(data, "\t"), 4)
        head[0].cells[0] = "name"  # Names such as 007 stay text.
        table = with_bulk(_table(head, mark, " "), 0, data, first.end, 2, "\t")
        if table and table.n_rows == count and len(table.columns) == count + 1:
            return table
    return _table([_Record(cells, line) for line, cells in phylip_rows(_lines(data))], mark, " ")


def _table(records: list[_Record], mark: str | None, separator: str) -> Table:
    rows = [record.cells for record in records]
    lengths = np.array([len(row) for row in rows], np.int32)
    check_shape(len(rows), int(lengths.max(initial=0)))
    sample = list(islice(chain.from_iterable(rows), 20_000))
    mark = mark or decimal_mark(sample, "," if separator == ";" else ".")
    columns = [
        Column(pa.chunked_array([cells]), decimal=mark, from_text=True)
        for cells in text_columns(rows)
    ]
    return Table(columns, np.array([record.line for record in records], np.int32), lengths)
