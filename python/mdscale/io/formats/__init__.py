"""The one step from a file of any format to a table of cells."""

import os
from pathlib import Path
from typing import Any

from mdscale.errors import InputError
from mdscale.io.formats import typed
from mdscale.io.formats.limits import MAX_FILE_BYTES, check_size
from mdscale.io.formats.text import read_text
from mdscale.io.formats.workbook import read_workbook
from mdscale.io.headers import find_header
from mdscale.io.options import ReadOptions
from mdscale.io.table import Table
from mdscale.io.trimming import trim

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(source: Any, options: ReadOptions) -> Table:
    """A file, or a data frame, as named columns with nothing around them."""
    if not isinstance(source, str | os.PathLike):
        return trim(typed.from_frame(source))
    path = Path(source).expanduser()
    try:
        return trim(_read_file(path, options))
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror or error}.") from error


def _read_file(path: Path, options: ReadOptions) -> Table:
    check_size(path.stat().st_size, MAX_FILE_BYTES, f"'{path}'")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"'{path}' is empty.")
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        options.refuse(["encoding", "separator"], "a workbook")
        return find_header(read_workbook(path, options))
    options.refuse(["sheet"], f"'{path}', which is no workbook")
    if suffix in (".sav", ".zsav", ".dta"):
        options.refuse(["separator", "decimal"], "an SPSS or Stata file")
        from mdscale.io.formats.statistics import read_statistics_file

        return read_statistics_file(path, options.encoding)
    if suffix in (".parquet", ".pq", ".json"):
        options.refuse(["encoding", "separator", "decimal"], f"a {suffix} file")
        return typed.read_json(path) if suffix == ".json" else typed.read_parquet(path)
    return read_text(path, options)
