"""Formats whose columns have names and types: SPSS, Stata, Parquet, JSON and data frames."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mdscale.data.frames import as_pandas, is_frame
from mdscale.errors import InputError
from mdscale.io.cells import clean
from mdscale.io.column import Column
from mdscale.io.formats.limits import MAX_FILE_BYTES, check_shape, check_size, refusing_damage
from mdscale.io.table import Table


def read_statistics_file(path: Path, encoding: str | None) -> Table:
    """An SPSS or Stata file. ReadStat blanks the codes that the file declares missing."""
    import pyreadstat

    is_stata = path.suffix.lower() == ".dta"
    read: Any = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    with refusing_damage(path, "a Stata file" if is_stata else "an SPSS file"):
        (_check_stata_ending if is_stata else _check_spss_header)(path)
        _, about = read(str(path), encoding=encoding, metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        frame = (
            _stata_frame(path, about, encoding) if is_stata else read(path, encoding=encoding)[0]
        )
        table = from_frame(frame)
    columns = []
    for column, name in zip(table.columns, frame.columns, strict=True):
        labels = about.variable_value_labels.get(name, {})
        columns.append(
            replace(
                column,
                description=clean(about.column_names_to_labels.get(name) or ""),
                measure=about.variable_measure.get(name, ""),
                value_labels={c: clean(t) for c, t in labels.items() if not isinstance(c, str)},
            )
        )
    # SPSS says in a value label whether the PROX rows of a matrix file are similarities.
    kind = about.variable_value_labels.get("ROWTYPE_", {}).get("PROX", "").lower()
    values = next((word for word in ("dissimilarity", "similarity") if word in kind), None)
    return replace(table, columns=columns, values=values)


def _check_spss_header(path: Path) -> None:
    """pyreadstat crashes on a labelled text code that it cannot decode, as in a damaged file.

    Latin-1 decodes any bytes. Few files label text codes, and another process tries those first.
    """
    import pyreadstat

    _, about = pyreadstat.read_sav(str(path), metadataonly=True, encoding="latin1")
    if not any(isinstance(code, str) for labels in about.value_labels.values() for code in labels):
        return
    trial = (
        "import sys, pyreadstat\n"
        "pyreadstat.read_sav(sys.argv[1], metadataonly=True, output_format='dict')"
    )
    done = subprocess.run([sys.executable, "-P", "-c", trial, path], capture_output=True)
    # Status 1 is an ordinary exception, which the real read raises again with its cause.
    if done.returncode not in (0, 1):
        raise ValueError("its header is damaged")


def _stata_frame(path: Path, about: Any, encoding: str | None) -> pd.DataFrame:
    """pandas reads numbers many times faster than ReadStat, but takes no encoding for text."""
    import pyreadstat

    frame = pd.read_stata(path, convert_categoricals=False)
    if texts := [name for name, kind in about.readstat_variable_types.items() if kind == "string"]:
        frame[texts] = pyreadstat.read_dta(str(path), encoding=encoding, usecols=texts)[0][texts]
    return frame


def _check_stata_ending(path: Path) -> None:
    """ReadStat reads a file that was cut after its data, and drops the value labels."""
    with path.open("rb") as file:
        if file.read(11) == b"<stata_dta>":
            file.seek(-min(64, path.stat().st_size), os.SEEK_END)
            if b"</stata_dta>" not in file.read():
                raise ValueError("its end is missing")


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    with refusing_damage(path, "a Parquet file"), pq.ParquetFile(path) as file:
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_size(unpacked, MAX_FILE_BYTES, f"'{path}', unpacked,")
        arrow = file.read()
        arrow.validate(full=True)
        # pandas stores row labels last.
        index = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
        pairs = zip(arrow.column_names, arrow.columns, strict=True)
        ordered = sorted(pairs, key=lambda pair: pair[0] not in index)
        return _table([("" if n.startswith("__index_level_") else n, c) for n, c in ordered])


def read_json(path: Path) -> Table:
    """The JSON that mdscale writes: ``names`` with ``values`` or ``coordinates``."""
    with refusing_damage(path, "JSON with 'names' and either 'values' or 'coordinates'"):
        content = json.loads(path.read_bytes())
        names = content["names"]
        if "values" in content:
            corner, header, cells = "", names, np.array(content["values"], float)
        else:
            corner, cells = "name", np.array(content["coordinates"], float)
            header = [f"dim{axis + 1}" for axis in range(cells.shape[1])]
        if len(cells) != len(names):
            raise ValueError(f"{len(names)} names for {len(cells)} rows")
        numbers = (pa.array(column, from_pandas=True) for column in cells.T)
        named = [
            (corner, pa.array(map(str, names), pa.string())),
            *zip(header, numbers, strict=True),
        ]
        return _table([(str(name), pa.chunked_array([column])) for name, column in named])


def from_frame(source: Any) -> Table:
    if not is_frame(source):
        raise InputError(f"Expected a file's path or a data frame, not {type(source).__name__}.")
    frame = as_pandas(source)
    series = list(frame.items())
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        series.insert(0, (frame.index.name or "", frame.index.to_flat_index().to_series()))
    return _table([(str(name), _arrow(values)) for name, values in series])


def _arrow(values: pd.Series) -> pa.ChunkedArray:
    cells = pa.array(values.astype("string") if values.dtype == object else values)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _table(named: list[tuple[str, pa.ChunkedArray]]) -> Table:
    columns = [Column(_text_or_numbers(cells), clean(name)) for name, cells in named]
    n_rows = len(columns[0].cells) if columns else 0
    return Table(columns, np.arange(1, n_rows + 1, dtype=np.int32), has_header=True)


def _text_or_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _text_or_numbers(cells.cast(kind.value_type))
    if pa.types.is_integer(kind):
        return cells
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind):
        return cells.cast(pa.float64())
    if pa.types.is_nested(kind) or "binary" in str(kind):
        return pa.chunked_array([pa.nulls(len(cells), pa.string())])
    text = cells.cast(pa.string())
    return pc.if_else(pc.equal(text, ""), None, text)
