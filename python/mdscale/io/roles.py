"""What each column is for. Ids, dates, export metadata and personal data are never items."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.cells import to_number, words
from mdscale.io.column import Column
from mdscale.io.options import ReadOptions
from mdscale.io.privacy import NUMBERED, RESPONDENT, are_long_numbers, is_personal
from mdscale.io.table import Table, matching, named

_MAYBE_RESPONDENT = re.compile(
    r"(response|subject|subj|user|source|judge|assessor|person|consumer|customer|case|serial"
    rf"|record|sorter){NUMBERED}"
)
_ID = re.compile(r"(.* )?(id|uuid|guid|pid|uid)|id .*|unnamed 0|index|rownames|obs|no|nr|lfdn")
_METADATA = re.compile(
    r"timestamp|(start|end|recorded|submit) ?(date|time)|duration (in )?(seconds|minutes)|loi"
    r"|lastpage|startlanguage|q\S* nps group"
    r"|distribution channel|user language|custom data \d+|collector id|filter"
    r"|q (recaptcha|relevant|ballot|total|duplicate).*|.* (first click|last click|page submit"
    r"|click count)|(q\S*|fl \d+)( \d+)* do( .*)?"
)
_SURVEY_METADATA = re.compile(r"status|progress|finished|duration|v([1-9]|10)|sc\d+|q.* text")
_REMARKS = re.compile(r"(any )?(remarks?|comments?|notes?)|.*open ended response")
_WEIGHT = re.compile(
    r"(.* )?(weights?|wt|wgt|wght|gewicht|gewichtung|poids|pondération|peso)( ?\d+)?"
    r"|pweight|weight .*"
)
_SURE_WEIGHT = re.compile(r"(.* )?(wgt|wght|pweight|(case|sampl\w+|survey|final|rim) weights?)")
_UNIT = re.compile(r"site|sample|plot|station|unit|store|code|key|row|number|label|item|object|")
_DATE_CELL = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{1,2}:\d\d(:\d\d)?( [AP]M)?")

IDS = "ids"


@dataclass
class Roles:
    """The columns that hold the data, those that stand beside them, and those left out."""

    items: list[Column]
    respondent: Column | None
    weight: Column | None
    extra: dict[str, Column]
    left_out: dict[str, list[Column]] = field(default_factory=lambda: defaultdict(list))
    hidden: str = ""

    def leave_out(self, columns: Iterable[Column], reason: str) -> None:
        unwanted = set(columns)
        self.left_out[reason] += [column for column in self.items if column in unwanted]
        self.items = [column for column in self.items if column not in unwanted]

    def notes(self) -> list[str]:
        notes = [f"Case weights are from {self.weight.name!r}."] if self.weight else []
        if beside := [c.name for c in self.extra.values() if c not in self.items]:
            notes.append(f"Read beside the data, and not mapped: {name_list(beside)}.")
        for reason, columns in self.left_out.items():
            if columns:
                names = [column.name or "(unnamed)" for column in columns]
                notes.append(f"Left out as {reason}: {name_list(names, 12)}.")
        return [*notes, self.hidden] if self.hidden else notes


def assign_roles(
    table: Table, options: ReadOptions, keys: Sequence[Column] = (), long: bool = False
) -> Roles:
    """Sort the columns other than ``keys``. In a ``long`` table a respondent has several rows."""
    weight = _beside(table, options.case_weight)
    extra = {name: c for name in options.extra if (c := _beside(table, name))}
    others = table.without([*keys, weight, *extra.values()])
    if options.id_column:
        respondent: Column | None = table.find(options.id_column)
    else:
        respondent = respondent_column(table.without([*keys, weight]), long)
    others = [column for column in others if column is not respondent]
    if options.columns:
        chosen = [column for pattern in options.columns for column in _chosen(table, pattern)]
        allowed = {*others, *(c for c in extra.values() if c.name in options.columns)}
        return Roles([c for c in dict.fromkeys(chosen) if c in allowed], respondent, weight, extra)
    roles = Roles([], respondent, weight, extra)
    for column in others:
        reason = why_not_data(column, table)
        (roles.left_out[reason] if reason else roles.items).append(column)
    return roles


def respondent_column(columns: Sequence[Column], long: bool) -> Column | None:
    """The column whose name says that it identifies respondents."""
    for pattern in (RESPONDENT, _MAYBE_RESPONDENT, _ID):
        for column in columns:
            name = words(column.name)
            sure = long or pattern is RESPONDENT or name.endswith("id")
            if pattern.fullmatch(name) and column.sample and (sure or _is_identifying(column)):
                return column
    return None


def why_not_data(column: Column, table: Table) -> str | None:
    name = words(column.name)
    if is_personal(column, table):
        return "personal data"
    if _METADATA.fullmatch(name) or (table.is_survey and _is_survey_metadata(column)):
        return "export metadata"
    if _ID.fullmatch(name) and (name.endswith("id") or _is_identifying(column)):
        return IDS
    if column.is_empty:
        return "empty"
    if not column.is_numeric:
        if column.mostly(_DATE_CELL.fullmatch):
            return "dates or times"
        return "free text" if _REMARKS.fullmatch(name) else None
    if _holds_long_ids(column):
        return IDS
    if _WEIGHT.fullmatch(name) and _looks_like_weights(column):
        return "case weights that were not asked for (--case-weight)"
    return IDS if column is table.columns[0] and _numbers_rows(column, table) else None


def _is_survey_metadata(column: Column) -> bool:
    return not column.question and bool(_SURVEY_METADATA.fullmatch(words(column.name)))


def _sampled_numbers(column: Column) -> NDArray[np.float64]:
    numbers = np.array([to_number(text, column.decimal) for text in column.sample.elements()])
    return numbers[np.isfinite(numbers)]


def _is_identifying(column: Column) -> bool:
    return len(column.sample) == column.sample.total() and not (_sampled_numbers(column) % 1).any()


def _holds_long_ids(column: Column) -> bool:
    """Measurements of nine digits and more differ in length. Phone and panel numbers do not."""
    if not are_long_numbers([column.first]):
        return False
    texts = column.sample
    is_even = are_long_numbers(texts) and len(set(map(len, texts))) == 1
    return is_even and len(texts) == texts.total() >= 20


def _looks_like_weights(column: Column) -> bool:
    """Weights average about 1. "Light weight" rated from 1 to 5, or a weight in kilos, does not."""
    if _SURE_WEIGHT.fullmatch(words(column.name)):
        return True
    numbers = _sampled_numbers(column)
    return bool((numbers % 1).any() and 0.6 < numbers.mean() < 1.6)


def _numbers_rows(column: Column, table: Table) -> bool:
    """Whether the first column numbers the rows, by its name or by counting up."""
    if _UNIT.fullmatch(words(column.name)) and table.has_header:
        return _is_identifying(column)
    if not table.has_header or table.n_rows < 12 or len(table.columns) < 3:
        return False
    return all(b - a == 1 for a, b in pairwise(map(to_number, column.texts(0, 200))))


def _beside(table: Table, name: str | None) -> Column | None:
    return None if name is None else _impersonal(table.find(name), table)


def _chosen(table: Table, pattern: str) -> list[Column]:
    if named(table.columns, pattern):
        return [_impersonal(table.find(pattern), table)]
    found = [c for c in matching(table.columns, pattern) if not why_not_data(c, table)]
    if not found:
        raise table.no_column(pattern)
    return found


def _impersonal(column: Column, table: Table) -> Column:
    if is_personal(column, table):
        raise InputError(
            f"Column {column.name!r} looks like personal data, which is kept out of every output. "
            "Choose another column, or rename it if it is not personal."
        )
    return column
