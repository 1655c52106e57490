"""Which columns and labels name or locate people, and so stay out of every output."""

import re
from collections.abc import Collection
from dataclasses import replace
from statistics import median

from mdscale.io import scales
from mdscale.io.cells import to_number, words
from mdscale.io.column import Column
from mdscale.io.common_names import has_common_name
from mdscale.io.table import Table

NUMBERED = r"( ?(id|no|nr|num|number|code))?"
RESPONDENT = re.compile(
    r"(respond[ae]nt|resp|participante?|interview|panell?ist|rater|teilnehmer|befragter?|proband"
    rf"|répondant|encuestado|entrevistado|intervistato|deelnemer){NUMBERED}"
)
AGE, SEX = "age|alter|âge|edad|età|idade", "gender|sex[eo]?|sesso|geschlecht|geslacht"
_PERSONAL = re.compile(
    r"(.* )?(e ?mail|ip|ipaddress|phone|telephone|mobile|address|street|post ?code|postal code"
    r"|zip|zipcode|surname|(first|last|full|user|given|family|your|customer|respondent|participant"
    r"|contact) ?name|birth ?date|date of birth|dob|ssn)( (address|number|no|code))?"
    r"|recipient .*|location (latitude|longitude)|external (data )?reference"
    r"|(vor|nach|familien)name|(voor|achter)naam|prénom|apellidos?|cognome|sobrenome|氏名|姓名|фио"
    r"|tel|t[eé]l[eé](fono?|phone)|handy(nummer)?|adresse|dirección|plz|code postal"
)
_NAME = re.compile(r"nom|nombre|nome|naam|namn|navn|имя|名前")
_PEOPLE = re.compile(r"customer|kunde|cliente?|person|patient|student|employee|member|user")
_THING = re.compile(
    r"(brand|product|company|model|city|country|state|region|store|site|item|object|label|title"
    r"|car|wine|drink|food|film|movie|book|school|university|team|hotel|restaurant|shop|town"
    r"|attribute|statement|species|wave|view|period|condition|segment|market|stadt|land|ville|pays"
    r"|marke|marque|marca|produkt|produit|producto|welle|vague|make|county)( name)?"
)
_SOURCE = re.compile(
    r"(source|group|sample|study|method|panel|audience|cohort|matrix|quelle|gruppe|groupe|grupo)"
    r"( name)?|"
)
_OCCASION = re.compile(r"(?i)\b(spring|summer|autumn|fall|winter|before|after|pre|post)\b")
_EMAIL = re.compile(r"[^@ ]+@[^@ ]+\.\w+")
_IP_OR_PHONE = re.compile(
    r"(\d{1,3}\.){3}\d{1,3}|\+\d[\d ()-]{8,}|0\d{1,4}[ /-]\d[\d -]{7,}\d|0\d{3,4}[ /-]\d{6,8}"
    r"|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|0[1-9](\.\d\d){4}|0[1-9]\d{8,9}"
)
_PARTICLES = {"van", "von", "der", "den", "de", "del", "da", "di", "la", "bin", "al"}
_RATINGS = {f"{n}{zero}" for n in range(1, 12) for zero in ("", ".0", ",0")}
# Fewer rows of ratings are as often products that one expert scored.
MANY_RESPONDENTS = 25
_SENTENCE_WORDS = 6
_FEW_SOURCES = 12


def is_personal(column: Column, table: Table) -> bool:
    """Whether a column names or locates people. "Email" rated from 1 to 5 does not."""
    is_measured = column.is_typed or (column.is_numeric and not _IP_OR_PHONE.match(column.first))
    if not is_measured and column.sample:
        if any("@" in text and _EMAIL.search(text[:300]) for text in column.sample):
            return True
        if column.mostly(_IP_OR_PHONE.fullmatch):
            return True
    name = words(column.name)
    is_name = name == "name" or _NAME.fullmatch(name)
    if not (_PERSONAL.fullmatch(name) or (is_name and _is_about_people(table))):
        return False
    return not column.sample or name.startswith("location") or not _is_rated(column, table)


def may_name_people(column: Column, table: Table, of_respondents: bool = False) -> bool:
    """Whether the labels of rows may be names, phone numbers or people's own words.

    The labels ``of_respondents`` are safe only as codes, or as a few sources that are unlike
    names. Other rows must look like people.
    """
    name, labels = words(column.name), _first_labels(column)
    if _THING.fullmatch(name):
        return False
    if are_codes(labels):
        return are_long_numbers(labels) and "id" not in name.split()
    if of_respondents and _SOURCE.fullmatch(name) and len(column.levels.texts) <= _FEW_SOURCES:
        return 4 * sum(map(has_common_name, labels)) >= len(labels) or _are_full_names(labels)
    if of_respondents or lists_people(column) or _has_respondents(table):
        return True
    if not name or 2 * sum(any(map(str.isdigit, label)) for label in labels) > len(labels):
        return False
    return bool(
        _NAME.fullmatch(name)
        or _PEOPLE.fullmatch(name)
        or (name == "name" and _has_column(table, AGE))
        or _are_full_names(labels)
        or median(len(label.split()) for label in labels) >= _SENTENCE_WORDS
    )


def lists_people(column: Column) -> bool:
    """Whether a quarter of a column's labels hold a common name, which few lists of things do."""
    labels = _first_labels(column)
    n_names = sum(has_common_name(label[:80]) for label in labels)
    return n_names >= max(1 + (len(labels) > 2), len(labels) / 4) and not _THING.fullmatch(
        words(column.name)
    )


def are_codes(labels: Collection[str]) -> bool:
    """Whether labels are numbers on a few stems (``P07``, ``Judge A``), or tokens of one length."""
    stems = {tuple(re.findall(r"[^\W\d_]{2,}", _OCCASION.sub("", label))) for label in labels}
    if len(stems) <= max(1, len(labels) // 5):
        return True
    lengths = [len(label) for label in labels]
    tokens = sum(" " not in label and any(map(str.isdigit, label)) for label in labels)
    return 2 * tokens > len(labels) and max(lengths) - min(lengths) <= (min(lengths) >= 12)


def are_long_numbers(labels: Collection[str]) -> bool:
    """Whether labels are like phone numbers that a spreadsheet has stripped of their zero."""
    return all(label.isdigit() and 9 <= len(label) <= 13 for label in labels)


def _first_labels(column: Column) -> list[str]:
    return [text for text in replace(column, cells=column.cells[:200]).labels().texts if text]


def _has_respondents(table: Table) -> bool:
    """Whether the rows are people, by the columns' headers or as many rows of ratings."""
    if _is_about_people(table) or _has_column(table, SEX):
        return True
    columns = table.columns[:30]
    n_rated = sum(
        3 <= len(column.sample) <= 20 and column.mostly(_is_rating)
        for column in (columns if table.n_rows >= MANY_RESPONDENTS else ())
    )
    return n_rated >= max(3, len(columns) / 2)


def _is_rating(text: str) -> bool:
    return text in _RATINGS or scales.is_known(text[:80])


def _are_full_names(labels: Collection[str]) -> bool:
    return sum(map(_is_full_name, labels)) > 0.8 * len(labels)


def _is_full_name(label: str) -> bool:
    parts = [part for part in label.split() if part not in _PARTICLES]
    return 2 <= len(parts) <= 4 and all(p[0].isupper() and not p[-1].isdigit() for p in parts)


def _has_column(table: Table, *patterns: str | re.Pattern[str]) -> bool:
    return any(re.fullmatch(pattern, words(name)) for name in table.names for pattern in patterns)


def _is_rated(column: Column, table: Table) -> bool:
    if column.mostly(lambda text: abs(to_number(text)) <= 100 or scales.is_known(text)):
        return True
    alike = (other for other in table.columns[:200] if other.sample.keys() == column.sample.keys())
    return sum(not _PERSONAL.fullmatch(words(other.name)) for other in alike) > 2


def _is_about_people(table: Table) -> bool:
    return table.is_survey or _has_column(table, _PERSONAL, RESPONDENT)
