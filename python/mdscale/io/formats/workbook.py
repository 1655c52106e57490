"""Excel and OpenDocument workbooks."""

import zipfile
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mdscale.errors import InputError, name_list
from mdscale.io.cells import decimal_mark, key, number_text
from mdscale.io.column import Column
from mdscale.io.formats.limits import MAX_UNPACKED_BYTES, check_shape, check_size, refusing_damage
from mdscale.io.options import ReadOptions, flag
from mdscale.io.table import Table, text_columns


def read_workbook(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook

    with refusing_damage(path, "a workbook"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_size(unpacked, MAX_UNPACKED_BYTES, f"'{path}', unpacked,")
        with CalamineWorkbook.from_path(path) as workbook:
            sheet = _choose_sheet(workbook, options.sheet)
            names = workbook.sheet_names
        check_shape(sheet.height, sheet.width)
        rows = sheet.to_python(preserve_errors=True)
    typed_as_text = [c for c in islice(chain.from_iterable(rows), 20_000) if isinstance(c, str)]
    mark = options.decimal or decimal_mark(typed_as_text, ".")
    texts = text_columns([_texts(row, mark) for row in rows])
    first = sheet.start[0] + 1 if sheet.start else 1
    table = Table(
        [Column(pa.chunked_array([cells]), decimal=mark) for cells in texts],
        np.arange(first, first + len(rows)),
    )
    if len(names) == 1:
        return table
    return table.noting(f"Read the sheet {sheet.name!r}, of {name_list(names)}.")


def _choose_sheet(workbook: Any, wanted: str | int | None) -> Any:
    """The sheet asked for, or the first visible one that is wide enough to hold a table."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = workbook.sheet_names
    if wanted is None:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        chosen = [s.name for s in workbook.sheets_metadata if (s.typ, s.visible) == shown] or names
    else:
        chosen = [name for name in names if key(name) == key(str(wanted))]
        chosen = chosen or [name for i, name in enumerate(names, 1) if str(i) == str(wanted)]
    if not chosen:
        raise InputError(
            f"There is no sheet {wanted!r}. Give {flag('sheet')} one of {name_list(names, 30)}."
        )
    narrow = []
    for name in chosen:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 2 and sheet.height > 1:
            return sheet
        narrow.append(sheet)
    return max(narrow, key=lambda sheet: sheet.width * sheet.height)


def _texts(row: list[Any], mark: str) -> list[str]:
    # An error such as #DIV/0! is kept, so that it is refused rather than taken for a blank.
    return [_typed(c, mark) if type(c) is float else str(getattr(c, "value", c)) for c in row]


@lru_cache(1024)
def _typed(number: float, mark: str) -> str:
    return number_text(number).replace(".", mark)
