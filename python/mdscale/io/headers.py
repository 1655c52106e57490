"""Which of the first rows of a text file or worksheet are titles, and which name the columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from mdscale.io.cells import is_number, is_word, to_number, words
from mdscale.io.table import Table
from mdscale.io.trimming import drop_empty

HEAD_ROWS = 25
_TIMESTAMP = re.compile(r"\d+[-/.]\d+[-/.]\d+ \d+:\d")
Row = list[str]


def find_header(table: Table) -> Table:
    """The table below its header, with named columns; numbered, if it has no header."""
    table = drop_empty(table)
    if table.n_rows == 0:
        return table
    rows = table.rows(0, HEAD_ROWS)
    if not _is_qualtrics(rows) and (n_titles := _count_titles(rows) or _before_gap(table, rows)):
        note = f"Skipped the titles or comments above {table.place(n_titles)}."
        title = int(table.lines[n_titles - 1]), " ".join(filter(None, rows[n_titles - 1]))
        table = drop_empty(table.take(slice(n_titles, None)).noting(note, titles=(title,)))
        rows = table.rows(0, HEAD_ROWS)
    if _is_qualtrics(rows):
        n_rows = 3 if len(rows) > 2 and rows[2][0].startswith('{"ImportId"') else 2
        parts = [text.replace(" – ", " - ").rpartition(" - ")[::2] for text in rows[1]]
        return _named(table, n_rows, rows[0], parts, "Qualtrics")
    if len(rows) > 1 and _has_two_rows(rows):
        questions: Iterable[str] = accumulate(rows[0], lambda before, text: text or before)
        parts = list(zip(questions, rows[1], strict=True))
        tool = "SurveyMonkey" if "collector id" in map(words, rows[0]) else None
        return _named(table, 2, [_joined(*part) for part in parts], parts, tool)
    if _lacks_corner(table, rows):
        return _named(table, 1, ["", *rows[0][:-1]])
    if not _is_header(table, rows):
        return table
    if _has_wording_row(rows):
        named = _named(table, 2, rows[0])
        worded = zip(named.columns, rows[1], strict=True)
        columns = [replace(column, description=text) for column, text in worded]
        return named.noting(f"Took {table.place(1)} as the columns' wording.", columns=columns)
    brackets = [re.fullmatch(r"(.*?) ?\[(.+)\]", name) for name in rows[0]]
    parts = [(match[1], match[2]) if match else ("", "") for match in brackets]
    if all(map(is_number, rows[0][1:])):
        table = table.noting(f"The numbers at {table.place(0)} were taken as column names.")
    is_form = any(brackets) and len(rows) > 1 and _TIMESTAMP.match(rows[1][0])
    return _named(table, 1, rows[0], parts, "Google Forms" if is_form else None)


def _named(
    table: Table,
    n_rows: int,
    names: Row,
    parts: Sequence[tuple[str, ...]] | None = None,
    tool: str | None = None,
) -> Table:
    body = replace(table, columns=[]).take(slice(n_rows, None))
    columns = []
    for column, name, (question, item) in zip(
        table.columns, names, parts or [("", "")] * len(names), strict=True
    ):
        if item in ("Response", "Selected Choice"):
            question, item = "", question
        columns.append(
            replace(column, cells=column.cells[n_rows:], name=name, question=question, item=item)
        )
    notes = [f"Read the header as a {tool} export."] if tool else []
    return body.noting(*notes, columns=columns, has_header=True, is_survey=tool is not None)


def _joined(question: str, item: str) -> str:
    return " - ".join(filter(None, [question, "" if item == "Response" else item]))


def _count_titles(rows: list[Row]) -> int:
    filled = [[cell for cell in row if cell] for row in rows]
    widest = max(map(len, filled))
    for i, cells in enumerate(filled[:-1]):
        # A row as wide as any may start with a column or an object called "#" or "# 1".
        is_named = len(cells) == widest and re.fullmatch(r"#( \d+)?", cells[0])
        is_comment = re.match(r"#($|[ #])", rows[i][0]) and not is_named
        is_short = len(cells) <= min(2, widest - 2) or (len(cells) == 1 < widest and rows[i][0])
        is_short = is_short and not any(map(is_number, rows[i][2:]))
        if not is_comment and not (is_short and _is_title(filled[i:])):
            return i
    return len(rows) - 1


def _before_gap(table: Table, rows: list[Row]) -> int:
    """Lines of words above an empty line, if a header or a plainly narrower table follows."""
    gap = next((i for i in range(1, len(rows[:6])) if table.lines[i] > table.lines[i - 1] + 1), 0)
    if not gap or len(rows) < gap + 3 or not all(any(map(is_word, row)) for row in rows[:gap]):
        return 0
    above, (first, *rest) = rows[:gap], rows[gap:]
    if any(sum(map(is_number, row)) > sum(map(is_word, row)) for row in above):
        return 0
    words_first = sum(map(is_word, first)) > 2 and not any(map(is_number, first))
    has_header = words_first and sum(map(is_number, rest[-1])) > sum(map(is_word, rest[-1]))
    widths = {sum(map(bool, row)) for row in (first, *rest)}
    differs = len(widths) == 1 and abs(sum(map(bool, above[-1])) - min(widths)) > 1
    return gap if has_header or (differs and not any(map(is_word, first))) else 0


def _is_title(filled: list[Row]) -> bool:
    """Whether a short row is a title, and not the tip of a triangle."""
    if not filled[0]:
        return True
    below = filled[1:3]
    grows = [len(row) for row in below] == [len(filled[0]) + 1, len(filled[0]) + 2]
    is_tip = grows and not any(is_word(cell) for row in below for cell in row[1:])
    over_header = len(below[0]) > 2 and all(map(is_word, below[0]))
    return (is_word(filled[0][0]) or over_header) and not is_tip


def _is_qualtrics(rows: list[Row]) -> bool:
    if len(rows) > 2 and rows[2][0].startswith('{"ImportId"'):
        return True
    # Its workbooks have no ImportId row.
    known = {("StartDate", "Start Date"), ("ResponseId", "Response ID"), ("V1", "ResponseID")}
    return len(rows) > 1 and bool(known & set(zip(rows[0], rows[1], strict=True)))


def _has_two_rows(rows: list[Row]) -> bool:
    """Whether each question stands over only the first of its items."""
    top, below = rows[0], rows[1]
    if not below[0] and "collector id" in map(words, top):
        return True
    gaps = [i for i in range(1, len(top)) if not top[i] and any(top[:i])]
    return len(gaps) >= 2 and all(below[i] for i in gaps) and not any(map(is_number, below))


def _has_wording_row(rows: list[Row]) -> bool:
    """Whether a row of text stands between the names and columns of numbers."""
    if len(rows) < 4 or not all(map(is_word, rows[0])) or any(map(is_number, rows[1])):
        return False
    over_numbers = sum(
        is_word(text) and any(map(is_number, cells)) and not any(map(is_word, cells))
        for text, *cells in zip(*rows[1:], strict=True)
    )
    return over_numbers >= max(3, 0.6 * len(rows[0]))


def _lacks_corner(table: Table, rows: list[Row]) -> bool:
    """Whether the header starts over the row labels, one cell early, as R writes it."""
    *names, last = rows[0]
    if last or len(names) < 2 or not all(names) or len(rows) < 3:
        return False
    if 2 * len(set(names) & set(table.columns[0].texts(1, len(names) + 2))) > len(names):
        return any(map(is_word, names)) or [row[0] for row in rows[1:3]] == names[:2]
    lengths = table.lengths
    is_short = lengths is not None and lengths[0] < lengths[1:HEAD_ROWS].min()
    return bool(is_short and all(map(is_word, names)))


def _is_header(table: Table, rows: list[Row]) -> bool:
    top, below = rows[0], rows[1:]
    if len(top) > 2 and not any(top[1:]):
        return False
    if not any(map(is_number, top)):
        return any(map(is_word, top))
    for i, cell in enumerate(top):
        under = [row[i] for row in below if row[i]]
        # In a pair list, the first row's objects come again.
        recurs = len(top) == 3 and any(cell in row for row in below)
        if is_word(cell) and under and all(map(is_number, under)) and not recurs:
            return True
    return _numbers_are_names(table, top, below)


def _numbers_are_names(table: Table, top: Row, below: list[Row]) -> bool:
    """Whether a first row of numbers is one of years, codes, positions or object numbers."""
    names = top if is_number(top[0]) else top[1:]
    if not all(names) or len(set(names)) < len(names) or len(names) < 2:
        return False
    labels = table.columns[0].texts(1, len(names) + 2)
    if not is_number(top[0]) and len(set(names) - set(labels)) <= 1 < len(set(names) & set(labels)):
        return True
    numbers = [to_number(name) for name in names]
    answers = [to_number(cell) for row in below for cell in row[-len(names) :] if cell]
    if len(answers) > 12 and all(abs(a) <= 11 for a in answers) and all(n >= 50 for n in numbers):
        return True  # Product codes over ratings.
    if any(b - a != 1 for a, b in pairwise(numbers)):
        return sum(map(is_word, names)) > len(names) / 2 > 1
    if not top[0] or numbers[0] > 1000:
        return True
    if table.n_rows == len(names) + 1 and all(to_number(r[i]) == 0 for i, r in enumerate(below)):
        return True
    # Ranks count up too, and so do the first distances between evenly spaced points.
    is_distances = numbers[0] in (0, 1) and table.n_rows == len(names)
    is_like_data = set(names) <= {cell for row in below for cell in row}
    return len(names) > 3 and not (is_distances or is_like_data)
