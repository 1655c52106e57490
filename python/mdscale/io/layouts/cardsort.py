"""A card sort: a row for each placement, pile, participant or card."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.ratings import Ratings
from mdscale.errors import InputError
from mdscale.io.cells import words
from mdscale.io.column import Column
from mdscale.io.layouts.labels import categories, check_spellings, filled_labels, item_names
from mdscale.io.layouts.outsiders import background
from mdscale.io.layouts.result import People, Reading, grouped, one_per_column, one_per_row
from mdscale.io.layouts.scatter import scatter
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import Roles, assign_roles, respondent_column
from mdscale.io.table import Table, named

_CARD = ("cards?( (label|name|title|text))?|item", "card (id|index|no|number)")
# Two of a participant's piles may share a label, or have none, so their ids come first.
_PILE = (
    "(category|group|pile|cluster) (id|index|no|number)",
    "(category|group|pile|cluster)( (label|name))?",
)
_SORTER = re.compile(r"(p|r|s|participant|respondent|sorter|subject|user) ?\d+")
_LIST = re.compile(" ?[,;|] ?")
_WHOLE = re.compile(r"^(\d+)[.,]0+$")


def read_card_sort(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    if placement := placement_columns(table, options):
        roles = assign_roles(table, replace(options, columns=()), placement, long=True)
        roles = replace(roles, left_out={})
        people = grouped(table, roles, options, placement[0])
        piles, form = _from_placements(table, people, placement[1], placement[2], options)
    elif card := _column_of_cards(table):
        roles = assign_roles(table, options, [card])
        people = one_per_column(table, roles, options)
        cards = filled_labels(table, card).per_row()
        piles, form = _cells(roles, options).set_axis(cards).T, "card"
    else:
        roles = assign_roles(table, options)
        people = one_per_row(table, roles, options)
        piles, form = _from_rows(table, roles, options), "participant"
    notes = [*table.notes, f"Read a card sort with a row for each {form}.", *roles.notes()]
    ratings = Ratings.from_card_sort(piles.set_axis(people.labels), people.weights, notes=notes)
    return people.reading("cardsort", ratings)


def placement_columns(table: Table, options: ReadOptions) -> Sequence[Column] | None:
    """Participant, card and pile, if the table has a row for each placement."""
    chosen = [column for name in options.columns for column in named(table.columns, name)]
    if len(chosen) == len(options.columns) == 3 and _are_placements(table, chosen):
        return chosen
    card, pile = _named_like(table, _CARD), _named_like(table, _PILE)
    if card is None or pile is None:
        is_bare = options.layout == "cardsort" and len(table.columns) == 3
        return table.columns if is_bare and _are_placements(table, table.columns) else None
    others = [c for c in table.columns if not re.match("card|category|group|pile", words(c.name))]
    who = table.find(options.id_column) if options.id_column else respondent_column(others, True)
    return None if who is None else (who, card, pile)


def _are_placements(table: Table, columns: Sequence[Column]) -> bool:
    """Whether the first column's values each meet most of the second's, about once."""
    who, card = (column.levels for column in columns[:2])
    met = len(pd.unique(who.codes.astype(np.intp) * len(card.texts) + card.codes))
    return len(who.texts) <= table.n_rows / 3 and met >= 0.9 * table.n_rows


def _named_like(table: Table, patterns: Sequence[str]) -> Column | None:
    found = (c for p in patterns for c in table.columns if re.fullmatch(p, words(c.name)))
    return next(found, None)


def _column_of_cards(table: Table) -> Column | None:
    """The column that names a card in each row, by its header or beside numbered participants."""
    others = [column for column in table.columns if not _SORTER.fullmatch(words(column.name))]
    card = others[0] if len(others) == 1 else _named_like(table, _CARD[:1])
    is_labels = card and not card.is_numeric and len(card.levels.texts) == table.n_rows
    return card if is_labels and len(table.columns) > 1 else None


def _from_placements(
    table: Table, people: People, card: Column, pile: Column, options: ReadOptions
) -> tuple[pd.DataFrame, str]:
    cards = filled_labels(table, card)
    codes = _pile_labels(pile, options).cat.codes.to_numpy()
    codes = np.where(codes < 0, np.nan, codes)
    # Cards whose names have commas are as many as the distinct cells. Lists are more.
    if any(map(_LIST.search, cards.texts)) and len(_parts(cards.texts)) < len(cards.texts):
        listed = _from_lists(people.of_row, codes, cards.per_row(), len(people.labels))
        if listed is not None:
            return listed, "pile"
    check_spellings(cards.texts)
    piles = scatter(table, [people.levels(), cards], codes)
    return pd.DataFrame(piles, columns=cards.texts), "placement"


def _parts(lists: Iterable[str]) -> set[str]:
    return {card for text in lists for card in _LIST.split(text)}


def _from_lists(
    who: NDArray[np.integer], pile: NDArray[Any], lists: list[str], n_people: int
) -> pd.DataFrame | None:
    """Participants × cards from the cards that each pile lists, unless some are in two piles."""
    rows = pd.DataFrame({"who": who, "pile": pile, "card": list(map(_LIST.split, lists))})
    rows = rows.explode("card").query("card != ''")
    if rows.duplicated(["who", "card"]).any():
        return None
    piles = rows.pivot(index="who", columns="card", values="pile").reindex(range(n_people))
    check_spellings(list(piles))
    return piles


def _from_rows(table: Table, roles: Roles, options: ReadOptions) -> pd.DataFrame:
    if (listed := _from_pile_columns(table, roles)) is not None:
        return listed
    if not options.columns:
        uses = Counter(pile for column in roles.items for pile in column.sample)
        shared = [c for c in roles.items if c.mostly(lambda text: uses[text] > 1)]
        # A card may be called "Age", and is then in the same piles as other cards.
        cards = [column for column in shared if len(column.sample) > 2]
        roles.leave_out([c for c in background(roles) if c not in cards], "background")
        texts = [column for column in roles.items if not column.is_numeric]
        if 2 * len(texts) >= len(roles.items):
            texts = [c for c in texts if not any(uses[text] > 1 for text in c.sample)]
        roles.leave_out(texts, "text")
    if len(roles.items) < 3:
        raise InputError(
            "A card sort needs a column for each card, or the columns participant, card and pile. "
            f"Name them, in that order, with {flag('columns')}."
        )
    return _cells(roles, options).set_axis(item_names(table, roles.items), axis=1)


def _from_pile_columns(table: Table, roles: Roles) -> pd.DataFrame | None:
    """A column for each pile, whose cells list its cards, as Qualtrics exports a sort."""
    lists = [column for column in roles.items if any(map(_LIST.search, column.sample))]
    uses = Counter(card for column in lists for card in _parts(column.sample))
    piles = [c for c in roles.items if c.sample and all(uses[p] > 1 for p in _parts(c.sample))]
    piles = [column for column in piles if column in lists or not column.is_numeric]
    if len(lists) < 2 or len(piles) < 2:
        return None
    pile, who = np.indices((len(piles), table.n_rows)).reshape(2, -1)
    texts = [text for column in piles for text in column.levels.per_row()]
    if (listed := _from_lists(who, pile, texts, table.n_rows)) is not None:
        roles.leave_out([column for column in roles.items if column not in piles], "no pile")
    return listed


def _cells(roles: Roles, options: ReadOptions) -> pd.DataFrame:
    piles = [_pile_labels(column, options) for column in roles.items]
    # Pile 2 is the same pile whether a column shows it as 2 or as 2.0.
    plain = [
        pile.map(lambda text: _WHOLE.sub(r"\1", normalize("NFKC", text)), na_action="ignore")
        for pile in piles
    ]
    return pd.concat([pile.astype(object) for pile in plain], axis=1)


def _pile_labels(column: Column, options: ReadOptions) -> pd.Series:
    unsorted = ("NA", "unsorted", "not sorted", "uncategorized", "uncategorised")
    return categories(column, replace(options, missing=(*options.missing, *unsorted)))
