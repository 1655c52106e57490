"""What lies in and around a table without being data: gaps, totals and test responses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.cells import is_blank, is_number, is_word, key, to_number, words
from mdscale.io.column import Column
from mdscale.io.formats.limits import check_shape
from mdscale.io.options import ReadOptions
from mdscale.io.planning.roles import is_personal
from mdscale.io.refusal import Refusal, Way
from mdscale.io.table import Table, named, text_table
from mdscale.io.vocabulary import known

_END_ROWS = 7
_NOTE = re.compile(r"(?i)(notes?|remarks?|sources?) ?:")
_WITH_UNIT = re.compile(r"-?[0-9][0-9.,]*( [^\W\d]{1,3})")
_WITH_SPREAD = re.compile(r"(-?[0-9][0-9.,]*) ?[a-z]* ?± ?[0-9][0-9.,]* ?[A-Za-z*]*")
# Larger tables come from programs, which add no totals.
_TYPED_BY_HAND = 50_000


@np.errstate(invalid="ignore", over="ignore")
def data_rows(table: Table, options: ReadOptions) -> Table:
    """The table with only the rows that hold data and that the user wants."""
    if all(column.cells.null_count for column in table.columns):
        filled = (column.cells.is_valid().to_numpy() for column in table.columns)
        table = table.take(reduce(np.logical_or, filled, np.zeros(table.n_rows, bool)))
    if options.transpose and table.n_rows and table.names[0] not in known.taxa:
        table = _transposed(table)
    if not table.n_rows or not table.columns:
        raise InputError("The table is empty: it has no rows of data.")
    table = _without_spreads(table.dropping(_repeats_header(table), "repeats of the header"))
    if 2 < table.n_rows < _TYPED_BY_HAND:
        table = table.dropping(_summaries(table) | _appendix(table), "totals, bases or remarks")
        table = replace(table, columns=[c for c in table.columns if c.name or not c.is_empty])
    table = table.dropping(_tests(table, options.where), "previews or test responses")
    return _without_units(_where(table, options.where))


def _tests(table: Table, where: Sequence[str]) -> NDArray[np.bool_]:
    """An export's previews and generated responses, unless the user chooses rows by that mark."""
    marks = [c for c in table.columns[:20] if not c.question and c.name in known.test_column]
    tests = np.zeros(table.n_rows, bool)
    if not table.tool or any(named(marks, test.partition("=")[0]) for test in where):
        return tests
    for column in marks:
        tests |= column.levels.spread([text in known.test_response for text in column.levels.texts])
    if tests.all():
        kept = [*where, *(f"{marks[0].name}={text}" for text in marks[0].levels.texts)]
        way = Way("you want to map those", {"where": kept})
        raise Refusal("Every row is marked as a preview or a test response.", way)
    return tests


def _without_spreads(table: Table) -> Table:
    """Means as numbers, where a journal's table gives each with its spread: 7.2 ± 0.3ab."""
    found = [c for c in table.columns if not c.is_typed and _WITH_SPREAD.fullmatch(c.first)]
    pattern = f"^{_WITH_SPREAD.pattern}$"
    bare = {c: replace(c, cells=pc.replace_substring_regex(c.cells, pattern, r"\1")) for c in found}
    columns = [bare.get(column, column) for column in table.columns]
    return table.noting("Means were read without their ±.", columns=columns) if found else table


def _without_units(table: Table) -> Table:
    """Measurements as numbers, where one unit is typed beside all those of a column."""
    columns, units = list(table.columns), set[str]()
    for i, column in enumerate(columns[1:], 1):
        if column.is_typed or not (found := _WITH_UNIT.fullmatch(column.first)):
            continue
        cells = pc.replace_substring_regex(column.cells, re.escape(found[1]) + "$", "")
        bare = replace(column, cells=cells)
        if all(map(is_number, bare.sample)):
            columns[i] = bare
            units.add(found[1].strip())
    notes = [f"Numbers were read without their unit, {name_list(sorted(units))}."]
    return table.noting(*notes, columns=columns) if units else table


def _transposed(table: Table) -> Table:
    table.check_rectangular()
    check_shape(len(table.columns), table.n_rows)
    mark = table.columns[0].decimal
    # Among numbers, a column of words describes the rows, as a taxonomy does. It can be no row.
    worded = [column for column in table.columns[1:] if not column.is_numeric]
    worded *= 2 * len(worded) < len(table.columns) - 1
    kept = (column for column in table.columns if column not in worded)
    rows = [[column.name] * table.has_header + column.labels().per_row() for column in kept]
    notes = [f"Left out as text: {name_list([c.title for c in worded])}."] * bool(worded)
    first = table.columns[0]
    has_header = not first.is_numeric or (table.has_header and first.is_distinct)
    turned = text_table(rows[has_header:], range(1 + has_header, len(rows) + 1), decimal=mark)
    names = rows[0] if has_header else [""] * len(rows[0])
    # Species that were told apart by two columns may repeat in the first.
    uses = Counter(filter(None, names) if worded else ())
    names = [f"{name} ({i})" if uses[name] > 1 else name for i, name in enumerate(names)]
    columns = [replace(c, name=name) for c, name in zip(turned.columns, names, strict=False)]
    changes = {"columns": columns, "lines": turned.lines, "lengths": None, "has_header": has_header}
    return table.noting("Rows and columns were swapped.", *notes, **changes)


def _where(table: Table, tests: Sequence[str]) -> Table:
    wanted: dict[str, list[str]] = {}
    for name, equals, value in (test.partition("=") for test in tests):
        if not equals:
            raise InputError(f"--where (where=) takes COLUMN=VALUE, not {name!r}.")
        wanted.setdefault(name, []).append(value)
    for name, values in wanted.items():
        column, kept = table.find(name), np.zeros(table.n_rows, bool)
        for value in values:
            rows = rows_with(column, value)
            if not rows.any():
                found = f", which holds {name_list(column.labels().texts, 12)}"
                found *= not (is_personal(column, table) or column.name in known.people)
                raise InputError(f"No row has {value!r} in {name!r}{found}.")
            kept |= rows
        table = table.dropping(~kept, f"{name} is not {' or '.join(values)}")
    return table


def rows_with(column: Column, value: str) -> NDArray[np.bool_]:
    """The rows whose cell is this text, this number or a code with this label."""
    cells = zip(column.levels.texts, column.labels().texts, strict=True)
    return column.levels.spread(
        [key(value) in map(key, own) or to_number(value) == to_number(own[0]) for own in cells]
    )


def _repeats_header(table: Table) -> NDArray[np.bool_]:
    """Files that were pasted together have their header more than once, as do stacked matrices."""
    headed = [column for column in table.columns if column.name]
    # Each assessor's block may have their code in its corner. Matrices keep theirs, as a source.
    if len(headed) > 3 and table.columns[0].sample.keys().isdisjoint(table.names[1:]):
        headed = [column for column in headed if column is not table.columns[0]]
    is_text = len(headed) > 1 and not any(column.is_typed for column in headed)
    repeats = np.full(table.n_rows, is_text and any(map(is_word, table.names[1:])))
    for column in headed:
        if repeats.any():
            repeats &= pc.equal(column.cells, column.name).fill_null(False).to_numpy()
    return repeats


def _summaries(table: Table) -> NDArray[np.bool_]:
    """Rows at either end that sum up the others, and remarks that stand alone below a gap."""
    n_rows, first, last = table.n_rows, table.columns[0], table.columns[-1]
    found, header = np.zeros(n_rows, bool), set(map(key, table.names)) - {""}
    # The last row of a matrix is an object's, even if that is called Total or Mean.
    corner = to_number(last.texts(n_rows - 1)[0], last.decimal)
    is_closed = corner == 0 or (corner == corner and last.cells.null_count == n_rows - 1)
    if is_closed and len(table.columns) == n_rows + 1:
        return found
    # Only some columns may have totals, such as the species after the facts about each site.
    some = [*table.columns[1:9], *table.columns[9:][:: len(table.columns) // 8 + 1]]
    cells = np.reshape([_numbers(column) for column in some], (-1, n_rows)).T
    # Under "Note:", remarks may have any cells.
    foot = first.texts(n_rows - min(_END_ROWS, n_rows - 2))[::-1]
    is_column = sum(n for text, n in first.sample.items() if _NOTE.match(text)) > 2
    n_notes = max((i for i, text in enumerate(foot, 1) if _NOTE.match(text)), default=0)
    n_notes *= not is_column and np.isnan(cells[n_rows - n_notes :][:1]).all()
    found[n_rows - n_notes :] = True
    # From the foot upwards, until a row that is plainly data.
    for row in range(n_rows - n_notes - 1, max(n_rows - n_notes - _END_ROWS, 0), -1):
        (label,) = first.texts(row, row + 1)
        is_apart = table.has_header and table.lines[row] > table.lines[row - 1] + 1
        is_alone = np.isnan(cells[row]).all() and sum(map(bool, table.row(row))) == 1
        is_remark = is_alone and key(label) not in header and (is_word(label) or not label)
        is_unnamed = not label and first.cells.null_count == 1
        # Every other row says where and when it was taken.
        is_bare = is_unnamed and not first.is_numeric and not any(table.row(row)[:3])
        is_bare = is_bare and all(column.cells.null_count == 1 for column in table.columns[:3])
        is_loose = is_bare or (is_apart and (is_remark or is_unnamed))
        if is_loose or _sums_up(label, cells[row], cells[:row], header):
            found[row:] = True
        elif not (is_remark or (first.is_numeric and is_word(label)) or label in known.base):
            break
    # A row of dashes may stand for the units, or rule off the header.
    found[0] = table.has_header and all(map(is_blank, table.row(0)))
    # Banner tables put the total, or the bases, above the answers.
    for row, label in enumerate(first.texts(0, 3 * (table.has_header and n_rows > 3))):
        others = cells[~found][1 + (label in known.base) :]
        is_named = label in known.base or words(label) == "total"
        if key(label) in header or not (is_named and _sums_up(label, cells[row], others, header)):
            break
        found[row] = True
    return found


def _appendix(table: Table) -> NDArray[np.bool_]:
    """The rows below a gap, if all are far emptier, or hold none of the words answered above."""
    gaps = np.flatnonzero(np.diff(table.lines) > 1) + 1
    for row in gaps[:1][gaps[:1] >= 10] if table.has_header else ():
        n_filled = np.sum([c.cells.is_valid().to_numpy() for c in table.columns[:200]], axis=0)
        has_id = table.columns[0].cells.is_valid().to_numpy()
        is_loose = has_id[:row].all() and has_id[row:].mean() < 0.5
        is_loose = is_loose and 2 * np.median(n_filled[row:]) < np.median(n_filled[:row])
        if is_loose or 4 * n_filled[row:].max() < n_filled[:row].min():
            return np.arange(table.n_rows) >= row
    for row in gaps[gaps >= max(20, 0.8 * table.n_rows)][:3]:
        worded = [c for c in table.columns[:40] if not c.is_numeric]
        halves = (({*c.texts(0, min(row, 400))}, {*c.texts(row)} - {""}) for c in worded)
        are_apart = [
            above.isdisjoint(below) for above, below in halves if len(above) < 10 and below
        ]
        if sum(are_apart) > max(4, 0.8 * len(are_apart)):
            return np.arange(table.n_rows) >= row
    return np.zeros(table.n_rows, bool)


def _numbers(column: Column) -> NDArray[np.float64]:
    if (numbers := column.numbers()) is not None:
        return numbers.cast(pa.float64(), safe=False).to_numpy()
    return column.levels.spread([to_number(t, column.decimal) for t in column.levels.texts])


def _sums_up(
    label: str, row: NDArray[np.float64], others: NDArray[np.float64], header: set[str]
) -> bool:
    """Whether a row holds statistics. Total and Base also name products, so those must look it."""
    filled = np.isfinite(row) & np.isfinite(others).any(axis=0)
    row, others = row[filled], others[:, filled]
    if not row.any():
        return False
    total, mean = np.nansum(others, axis=0), np.nanmean(others, axis=0)
    if words(label) == "total" or (label in known.total and key(label) in header):
        return bool(np.isclose(row, [total, mean], rtol=0.02, atol=0).any(axis=0).mean() > 0.5)
    if label in known.base and key(label) not in header:
        are_sizes = (row % 1 == 0) & (row >= np.nanmax(others, axis=0))
        return bool("weighted" in words(label) or not np.ptp(row) or are_sizes.all())
    # Under any other label, a row must be each column's exact sum, or a mean of whole numbers.
    is_sum = np.isclose(row, total, rtol=1e-6, atol=0)
    is_mean = (np.abs(row - mean) < 0.051) & ~(others % 1 > 0).any(axis=0)
    is_count = (row == np.isfinite(others).sum(axis=0)) & (row > 2 * np.nanmax(others, axis=0) + 5)
    # A sum of a few counts may be matched by chance.
    is_telling = np.where(is_sum, np.count_nonzero(np.nan_to_num(others), 0) > 3, row % 1 > 0)
    is_exact = (is_sum | is_mean | is_count).all() and (is_telling | is_count).sum() > 1
    return label in known.total or bool(is_exact)
