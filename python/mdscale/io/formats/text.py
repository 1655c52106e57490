"""Delimited text. Python splits rows of any shape; Arrow splits a big, regular body."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, filterfalse, islice
from mmap import mmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mdscale.errors import InputError
from mdscale.io.cells import brief, clean, decimal_mark, unescape_formula
from mdscale.io.column import Column
from mdscale.io.formats.limits import check_shape
from mdscale.io.formats.phylip import is_phylip, phylip_rows
from mdscale.io.options import SEPARATORS, ReadOptions, flag
from mdscale.io.refusal import Refusal, Way
from mdscale.io.table import HEAD_ROWS, Sheet, Table, text_table
from mdscale.summary import Code, Finding

Bytes = bytes | mmap
_BIG, _SNIFFED, _SNIFFED_WIDTH = 1 << 16, 1 << 19, 5000
_SEPARATOR_HINT = re.compile(rb'"?sep=([,;\t|])"?[,;]*(?=[\r\n])')
_RECORD = re.compile(r'(?:[^"\r\n]+|"[^"]*"?)++')
_FIRST_CELLS = re.compile(r'(?:(?:[^",;\t|]+|"[^"]*")*+[,;\t|]){20}(?:[^",;\t|]+|"[^"]*")*+')
_INTEGERS = re.compile(r"((0|-?[1-9][0-9]{0,17})\n)+")
_DECIMALS = re.compile(r"(?:-?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?\n)+")


class _Record(NamedTuple):
    cells: list[str]
    line: int
    end: int
    start: int


def read_text(data: Bytes, path: Path, options: ReadOptions) -> Sheet | Table:
    data, notes = _as_utf8(data, path, options.encoding)
    separator = options.separator
    if hint := _SEPARATOR_HINT.match(data):
        data, separator = data[hint.end() :], separator or hint[1].decode()
    first_lines = [line for line in islice(_lines(data), 8) if line.strip()]
    if options.header_rows is None and is_phylip(first_lines):
        # Names end at a tab if there are tabs, and a square is then like any other table.
        is_square = all(line.count("\t") == int(first_lines[0]) for line in first_lines[1:])
        table = _sheet(data, "\t", options.decimal or ".").body(1) if is_square else None
        if table is None or table.n_rows != int(first_lines[0]):
            lines, rows = zip(*phylip_rows(_lines(data)), strict=True)
            table = text_table(rows, lines, decimal=options.decimal or _mark(rows, " "))
        return table.noting(*notes, values="dissimilarity", tool="PHYLIP", header_rows=1)
    sheet = _sheet(data, separator or _separator(data), options.decimal)
    values = "dissimilarity" if path.suffix.lower() == ".dist" else None
    return replace(sheet, body=lambda row: sheet.body(row).noting(*notes, values=values))


def _as_utf8(data: Bytes, path: Path, given: str | None) -> tuple[Bytes, list[str]]:
    if given is None and np.frombuffer(data, np.int8).min(initial=1) > 0:
        return data, []  # Plain ASCII
    import chardet

    data = bytes(data)
    known = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
    found = (
        given or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    )
    try:
        if given or (found and not found.lower().startswith("utf-8")):
            data = data.decode(found or "").encode()
    except (ValueError, LookupError) as error:
        problem = f"'{path}' cannot be read as {found} text ({error})"
        way = Way("some wrong accents in its names will do", {"encoding": "latin-1"})
        raise Refusal(f"{problem}. Name its encoding with {flag('encoding')}.", way) from error
    if found is None or b"\0" in data:
        raise InputError(
            f"'{path}' is a binary file, not text. A workbook or an SPSS, Stata or Parquet file "
            f"needs its usual ending, such as .xlsx or .sav; UTF-16 may need {flag('encoding')}."
        )
    if given or "1252" not in found:
        return data.removeprefix(BOM_UTF8), []
    at = int(np.argmax(np.frombuffer(data, np.uint8) > 127))
    cells = re.split(r'[,;\t|"\r\n]', data[max(at - 20, 0) : at + 30].decode(errors="ignore"))
    return data, western(cells)


def western(texts: Iterable[str]) -> list[str]:
    """A note and a warning about text that was taken for cp1252, if any is not plain ASCII."""
    note = "The text was read as cp1252 (Western European)"
    for text in islice(filterfalse(str.isascii, texts), 1):
        shown = f"{note}, which gives {brief(text)!r}."
        Finding(Code.CODE_PAGE, shown, f"Other code pages need {flag('encoding')}.").warn()
        return [f"{note}."]
    return []


def _lines(data: Bytes) -> Iterator[str]:
    try:
        yield from io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8", newline="")
    except UnicodeDecodeError as error:
        raise InputError(f"The text is not all UTF-8 ({error}). Give {flag('encoding')}.") from None


def _separator(data: Bytes) -> str:
    from clevercsv import Detector

    # The detector would also try these as quotation marks and escapes, and find a tie.
    text = data[:_SNIFFED].translate(None, b"'~\\").decode(errors="ignore")
    # It is slow, so it gets the first records, and of very long ones the first cells.
    records = [found[0] for found in islice(_RECORD.finditer(text), 20)]
    starts = (len(record) > 1000 and _FIRST_CELLS.match(record) for record in records)
    sample = "".join(
        f"{s[0] if s else r[:_SNIFFED_WIDTH]}\n" for s, r in zip(starts, records, strict=True)
    )
    dialect = Detector().detect(sample, delimiters=SEPARATORS)
    if dialect is None:
        ways = (Way(f"it is {s!r}", {"separator": s}) for s in SEPARATORS if s in sample)
        raise Refusal("The separator between cells is unclear.", *ways)
    return dialect.delimiter or ","


def _records(data: Bytes, separator: str) -> Iterator[_Record]:
    """The rows that hold anything, each with its line and the byte at which it starts."""
    start = end = line = 0

    def trimmed_lines() -> Iterator[str]:
        nonlocal end
        for text in _lines(data):
            end += len(text.encode())
            yield text.rstrip(" \r\n") + "\n"

    reader = csv.reader(trimmed_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield _Record(cells, line + 1, reader.line_num + 1, start)
            line, start = reader.line_num, end
    except csv.Error as error:
        raise InputError(
            f"Line {line + 1} cannot be split into cells ({error}). Check its quotation marks, "
            "and whether the file is cut short."
        ) from error


def _mark(rows: Sequence[Sequence[str]], separator: str) -> str:
    sample = list(islice(chain.from_iterable(rows), 20_000))
    return decimal_mark(sample, "," if separator == ";" else ".")


def _sheet(data: Bytes, separator: str, decimal: str | None) -> Sheet:
    top = list(islice(_records(data, separator), HEAD_ROWS if len(data) > _BIG else None))
    mark = decimal or _mark([record.cells for record in top], separator)

    def body(first: int) -> Table:
        is_whole = len(data) <= _BIG or first >= len(top) - 1
        if not is_whole and (table := _split_by_arrow(data, top[first:], separator, mark)):
            return table
        records = list(islice(top if len(data) <= _BIG else _records(data, separator), first, None))
        rows = [record.cells for record in records]
        check_shape(len(rows), max(map(len, rows), default=0))
        return text_table(rows, [record.line for record in records], decimal=mark, from_text=True)

    # The rows of a wide table are many cells each, and a few show its header.
    shown = top[: max(6, min(HEAD_ROWS, 20_000 // len(top[-1].cells))) if top else 0]
    cleaned = cache(lambda cell: clean(unescape_formula(cell)))
    head = [list(map(cleaned, record.cells)) for record in shown]
    return Sheet(head, [r.line for r in shown], [r.end for r in shown], body)


def _split_by_arrow(data: Bytes, top: list[_Record], separator: str, mark: str) -> Table | None:
    """The rows from the first of ``top`` on; None unless each has all its cells."""
    from pyarrow import csv

    start, width = top[0].start, len(top[0].cells)
    rest, quoted = pa.py_buffer(data)[start:], data.find(b'"', start) >= 0
    # Arrow knows nothing of padding, and takes an unclosed quote to run to the end of the file.
    n_quotes = quoted and np.count_nonzero(np.frombuffer(data, np.uint8)[start:] == ord('"'))
    is_unsafe = n_quotes % 2 or (quoted and data.find(f'{separator} "'.encode(), 0) >= 0)
    is_unsafe = is_unsafe or (separator == " " and data.find(b"  ", 0) >= 0)
    if is_unsafe or any(len(r.cells) != width for r in top):
        return None
    names = [str(i) for i in range(width)]
    columns = zip(*(record.cells for record in top), strict=True)
    types = [_number_type(cells, i > 0 and mark == ".") for i, cells in enumerate(columns)]
    # Enough blocks for all cores, and few enough that each column's part is worth a call.
    size = max(min(len(rest) // 8, 1 << 22), 1 << 18, min(width << 12, 1 << 25))
    reading = csv.ReadOptions(use_threads=len(rest) > size, block_size=size, column_names=names)
    parsing = csv.ParseOptions(
        delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
    )
    for tried in (types, [pa.string()] * width):
        typing = csv.ConvertOptions(
            column_types=dict(zip(names, tried, strict=True)),
            null_values=["", " "],
            strings_can_be_null=True,
        )
        try:
            arrow = csv.read_csv(rest, reading, parsing, typing)
        except pa.ArrowInvalid:
            continue
        found = [Column(c, i, decimal=mark, from_text=True) for i, c in enumerate(arrow.columns, 1)]
        lines = np.arange(top[0].line, top[0].line + len(arrow), dtype=np.int32)
        return Table(found, lines, np.broadcast_to(np.int32(width), len(arrow)))
    return None


def _number_type(cells: Sequence[str], may_be_decimal: bool) -> pa.DataType:
    """The type that a column's first cells show. Among the labels of rows, 1.10 is not 1.1."""
    joined = "\n".join([*filter(None, cells), ""])
    if _INTEGERS.fullmatch(joined):
        known = list(map(int, joined.split()))
        # Ids count up and outgrow a small type; answers do neither.
        is_small = max(map(abs, known)) < 1000 and known != sorted(known)
        return pa.int16() if is_small else pa.int32() if max(map(abs, known)) < 1e6 else pa.int64()
    return pa.float64() if may_be_decimal and _DECIMALS.fullmatch(joined) else pa.string()
