"""Columns of cells as numbers: text scales coded, missing answers blanked."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mdscale.data.blocks import in_threads
from mdscale.errors import InputError, name_list
from mdscale.io import scales
from mdscale.io.cells import clean, is_blank, is_number, key, number_text, to_number
from mdscale.io.column import Column
from mdscale.io.options import ReadOptions, flag
from mdscale.io.table import Table

Coding = dict[str, float]
_WORTH_THREADS = 1 << 22
_BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Numbers:
    """Rows × columns of numbers, with the coding of each text column and what to say of it."""

    values: NDArray[Any]
    codings: dict[Column, Coding]
    notes: list[str]


def read_numbers(
    table: Table,
    columns: Sequence[Column],
    options: ReadOptions,
    row_names: Sequence[str] | None = None,
    codings: Mapping[Column, Coding] | None = None,
    compact: bool = False,
) -> Numbers:
    """Convert columns. ``codings`` fixes the text that they may hold; by default, any scale.

    With ``compact``, small whole numbers come in single precision.
    """
    is_small = compact and not options.answers and all(column.is_small for column in columns)
    run = map if len(columns) * table.n_rows < _WORTH_THREADS else in_threads
    parsed = list((map if all(c.is_typed for c in columns) else run)(Column.numbers, columns))
    plain = [cells is not None for cells in parsed]
    values = np.empty((len(columns), table.n_rows), np.float32 if is_small else np.float64)
    _fill(values, parsed, run)
    worded = {c: answer_words(c, options) for c, ok in zip(columns, plain, strict=True) if not ok}
    found = dict(_codings(worded, options) if codings is None else codings)
    blanked: set[str] = set()
    declared = {to_number(text): text for text in options.missing if is_number(text)}
    recodes = codings is None and options.answers
    for column, row, ok in zip(columns, values, plain, strict=True):
        if not ok:
            coding = found.get(column, {})
            if unknown := [word for word in worded[column] if word not in coding]:
                raise _not_a_number(table, column, unknown, row_names)
            texts = column.levels.texts
            numbers = [coding.get(text, to_number(text, column.decimal)) for text in texts]
            row[:] = column.levels.spread(numbers)
            blanked.update(filter(scales.is_no_answer, set(texts) - coding.keys()))
        if declared or column.value_labels:
            blanked.update(_blank_codes(column, row, declared, options))
        if recodes and column not in found and (coding := _recode(column, row, options)):
            found[column] = coding
    notes = _describe(found)
    if blanked := {text for text in blanked if not is_blank(text)}:
        notes.append(f"Taken as missing: {name_list(sorted(blanked), 12)}.")
    return Numbers(values.T, found, notes)


def _fill(
    values: NDArray[Any], columns: Sequence[pa.ChunkedArray | None], run: Callable[..., Any]
) -> None:
    """Write each column that is given into its row of ``values``, many columns to a call."""
    given = [i for i, cells in enumerate(columns) if cells is not None]
    rows = slice(None) if len(given) == len(columns) else given
    arrow = pa.table([columns[i] for i in given], [""] * len(given))
    batches = [b for b in arrow.to_batches(max(256, _BLOCK_CELLS // (len(given) or 1))) if len(b)]
    starts = [0, *accumulate(map(len, batches))]

    def convert(i: int) -> None:
        block = batches[i].to_tensor(null_to_nan=True, row_major=False).to_numpy()
        values[rows, starts[i] : starts[i + 1]] = block.T

    list(run(convert, range(len(batches))))


def answer_words(column: Column, options: ReadOptions) -> list[str]:
    """The texts in a column that stand for an answer."""
    given = given_scale(column, options)
    words = column.words(options.missing)
    return [word for word in words if key(word) in given or not scales.is_no_answer(word)]


def given_scale(column: Column, options: ReadOptions) -> Coding:
    """The user's coding, which is one for all columns or one for each by name."""
    answers: Any = options.answers
    if any(isinstance(coding, Mapping) for coding in answers.values()):
        answers = answers.get(column.name, {})
    return {key(clean(str(answer))): float(code) for answer, code in answers.items()}


def check_answers_occur(table: Table, options: ReadOptions) -> None:
    def occur(column: Column) -> bool:
        return not given_scale(column, options).keys().isdisjoint(map(key, column.levels.texts))

    if options.answers and not any(map(occur, table.columns)):
        raise InputError(f"No cell holds any of the {flag('answers')}. Check their spelling.")


def holds_answers(column: Column, options: ReadOptions) -> bool:
    """Whether a column is mostly numbers or answers on a scale, and not other text."""
    if column.is_numeric:
        return True
    given = {*given_scale(column, options), *map(key, options.missing)}
    return column.mostly(
        lambda text: (
            key(text) in given or not np.isnan(to_number(text)) or scales.is_known(text[:80])
        )
    )


def unknown_scale(columns: Sequence[Column], answers: Sequence[str]) -> InputError:
    return InputError(
        f"The answers in {name_list([c.name for c in columns], 3)} are not a scale that is "
        f"recognised: {name_list(answers, 12)}. List them from lowest to highest with "
        f"{flag('answers')}, declare those that mean no answer with {flag('missing')}, or "
        f"choose other {flag('columns')}."
    )


def _codings(worded: Mapping[Column, list[str]], options: ReadOptions) -> dict[Column, Coding]:
    codings: dict[Column, Coding] = {}
    batteries: dict[tuple[str, str], list[Column]] = defaultdict(list)
    for column, words in worded.items():
        given = given_scale(column, options)
        if any(key(word) in given for word in words):
            texts = column.levels.texts
            codings[column] = {text: given[key(text)] for text in texts if key(text) in given}
        elif words and (not column.is_numeric or all(map(scales.is_known, words))):
            batteries[column.question, scales.family(words[:50])].append(column)
    for columns in batteries.values():
        for group, coding in _code_battery(columns, worded):
            codings.update(dict.fromkeys(group, coding))
    return codings


def _code_battery(
    columns: list[Column], worded: Mapping[Column, list[str]]
) -> list[tuple[list[Column], Coding]]:
    """Columns share one coding where they can, since not every answer occurs in each."""
    answers = list(dict.fromkeys(word for column in columns for word in worded[column]))
    coding = scales.recognise(answers) if len(answers) < 100 else None
    if coding is None and len(columns) > 1 and all(map(scales.is_known, answers)):
        return [part for column in columns for part in _code_battery([column], worded)]
    digits = {t for c in columns for t in c.levels.texts if not np.isnan(to_number(t))}
    # Between "Disagree", 2, 3, 4 and "Agree", the words' numbers cannot be told from the words.
    mixed = {t for t in digits if 0 <= to_number(t) <= 11}
    if coding is None or (mixed and not all(any(map(str.isdigit, a)) for a in answers)):
        raise unknown_scale(columns, [*answers, *sorted(mixed)])
    return [(columns, coding)]


def _blank_codes(
    column: Column, numbers: NDArray[np.float64], declared: dict[float, str], options: ReadOptions
) -> list[str]:
    """Blank the declared codes, and those whose value label says that there is no answer."""
    codes, labels = dict(declared), set(map(key, options.missing))
    for code, label in column.value_labels.items():
        if key(label) in labels or (scales.is_no_answer(label) and not options.keep_codes):
            codes[code] = f"{number_text(code)} ({label})"
    met = []
    for code, text in codes.items():
        if (cells := numbers == code).any():
            numbers[cells] = np.nan
            met.append(text)
    return met


def _recode(column: Column, numbers: NDArray[np.float64], options: ReadOptions) -> Coding:
    """Give new codes to a column of numbers that are all among the user's answers."""
    given = {t: code for t, code in given_scale(column, options).items() if is_number(t)}
    were = [(numbers == to_number(text), code) for text, code in given.items()]
    if not were or sum(cells.sum() for cells, _ in were) < np.count_nonzero(~np.isnan(numbers)):
        return {}
    for cells, code in were:
        numbers[cells] = code
    return given


def _describe(codings: Mapping[Column, Coding]) -> list[str]:
    scales_shown = (
        ", ".join(f"{text} = {code:g}" for text, code in sorted(coding.items(), key=lambda c: c[1]))
        for coding in _merged(list(codings.values()))
    )
    return [f"Answers were coded: {scale}." for scale in scales_shown]


def _merged(codings: list[Coding]) -> list[Coding]:
    """Codings that share answers and agree on them, as one."""
    merged: list[Coding] = []
    for coding in filter(None, codings):
        for other in merged:
            shared = coding.keys() & other.keys()
            if shared and all(coding[text] == other[text] for text in shared):
                other.update(coding)
                break
        else:
            merged.append(dict(coding))
    return merged


def _not_a_number(
    table: Table, column: Column, words: list[str], row_names: Sequence[str] | None
) -> InputError:
    row = column.levels.first_row(words[0])
    place = table.place(row) + (f", row {row_names[row]!r}" if row_names else "")
    name = repr(column.name) if column.name else table.columns.index(column) + 1
    other_mark = "." if column.decimal == "," else ","
    if not np.isnan(to_number(words[0], other_mark)):
        remedy = f"Use one decimal mark throughout, or give {flag('decimal', other_mark)}."
    else:
        remedy = f"Correct it, or if it stands for no answer declare it with {flag('missing')}."
    return InputError(f"{words[0][:40]!r} is not a number ({place}, column {name}). {remedy}")
