"""The options that every reader takes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from mdscale.errors import InputError, check_choice

LAYOUTS = ("matrix", "pairs", "ratings", "cardsort", "questionnaire", "grid", "features")
VALUES = ("dissimilarity", "similarity", "correlation")
CORRELATIONS = ("pearson", "spearman", "polychoric")
SCALES = ("standard", "robust", "none")
SEPARATORS = (",", ";", "\t", "|", " ")
DEFAULT_METRIC = "euclidean"

_RESPONDENTS = ("ratings", "cardsort", "questionnaire", "grid")
_ONLY_FOR = {
    "correlation": ("questionnaire",),
    "reverse": ("questionnaire",),
    "center_respondents": ("questionnaire",),
    "metric": ("features",),
    "scale": ("features", "grid"),
    "winsorize": ("features",),
    "brand": ("grid",),
    "values": ("matrix", "pairs", "ratings", "features"),
    "maximum": ("matrix", "pairs", "ratings"),
    "symmetrize": ("matrix", "pairs", "ratings"),
    "directed": ("matrix", "pairs"),
    "case_weight": (*_RESPONDENTS, "features"),
    "id_column": (*_RESPONDENTS, "features"),
    "answers": ("ratings", "pairs", "questionnaire", "grid", "features"),
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is a keyword of the ``read_*`` functions.

    Attributes
    ----------
    layout : str, optional
        ``"matrix"``, ``"pairs"``, ``"ratings"``, ``"cardsort"``, ``"questionnaire"``, ``"grid"``
        or ``"features"``. Needed where the table could be several things.
    values : {"dissimilarity", "similarity", "correlation"}, optional
        What the numbers of a matrix, pair list or ratings mean, unless the file settles it.
    maximum : float, optional
        The top of a similarity scale. By default, the largest value.
    symmetrize : bool
        Average the two directions of each pair.
    directed : bool
        Keep both directions, for ``DriftMDS``: a matrix or pair list is read as a square frame.
    missing : sequence
        Codes or words that stand for a missing answer.
    keep_codes : bool
        Keep values that look like undeclared missing codes, such as 99 on a scale of 1 to 5.
    answers : sequence of str, or mapping
        The text answers of a scale from lowest to highest, or the number of each.
    columns : sequence of str
        Names or globs of the columns to read. For long tables, the columns in their roles.
    case_weight, id_column : str, optional
        The columns that hold each respondent's sampling weight and identity.
    show_names : bool
        Keep labels that may be people's names. Naming ``id_column`` does so too.
    extra : sequence of str
        Columns to read beside the data, such as a segment. They do not become items.
    correlation, reverse, center_respondents
        As in `mdscale.Questionnaire`.
    metric, scale, winsorize
        How rows of features become dissimilarities, as in the estimators.
    brand : str, optional
        The name of any one brand, which tells a grid's brands from its attributes.
    sheet : str or int, optional
        The name of a worksheet, or its number counted from 1.
    encoding, separator, decimal : str, optional
        For text files, where detection fails.
    """

    layout: str | None = None
    values: str | None = None
    maximum: float | None = None
    symmetrize: bool = False
    directed: bool = False
    missing: Sequence[Any] = ()
    keep_codes: bool = False
    answers: Sequence[str] | Mapping[str, float] = ()
    columns: Sequence[str] = ()
    case_weight: str | None = None
    id_column: str | None = None
    show_names: bool = False
    extra: Sequence[str] = ()
    correlation: str | None = None
    reverse: Sequence[str] = ()
    center_respondents: bool = False
    metric: str | None = None
    scale: str | None = None
    winsorize: float | None = None
    brand: str | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, (*LAYOUTS, None))
        check_choice("values", self.values, (*VALUES, None))
        check_choice("correlation", self.correlation, (*CORRELATIONS, None))
        check_choice("scale", self.scale, (*SCALES, None))
        check_choice("decimal", self.decimal, (".", ",", None))
        check_choice("separator", self.separator, (*SEPARATORS, None))
        top = self.maximum
        if top is not None and not (isinstance(top, Real) and math.isfinite(top)):
            raise InputError(f"maximum must be a finite number, not {top!r}.")
        for name in ("missing", "columns", "extra", "reverse"):
            object.__setattr__(self, name, _texts(getattr(self, name)))
        if not isinstance(self.answers, Mapping):
            scale = {answer: code for code, answer in enumerate(_texts(self.answers), 1)}
            object.__setattr__(self, "answers", scale)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        """Options from the keywords of a ``read_*`` call."""
        known = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in known:
                raise TypeError(f"{name!r} is not a reading option. They are: {', '.join(known)}.")
        return cls(**keywords)

    def allowed_layouts(self) -> list[str]:
        """The layouts for which every given option means something."""
        return [layout for layout in LAYOUTS if not self._idle(layout)]

    def check_applies(self, layout: str) -> None:
        """Refuse an option that would do nothing, since the user believes that it does."""
        for name in self._idle(layout):
            raise InputError(
                f"{flag(name)} does not apply to the {layout} layout, only to: "
                f"{', '.join(_ONLY_FOR[name])}. Leave it out, or choose another {flag('layout')}."
            )

    def refuse(self, names: Iterable[str], purpose: str) -> None:
        """Refuse options that the layout allows, but that do nothing for this purpose."""
        for name in names:
            if getattr(self, name) not in (None, "none"):
                raise InputError(f"{flag(name)} does not apply to {purpose}. Leave it out.")

    def distance_settings(self, layout: str) -> dict[str, Any]:
        """The estimators' parameters for a layout's distances. Options they ignore are refused."""
        if layout != "features":
            self.refuse(["scale"], "the distances between brands")
            return {}
        self.refuse(["case_weight", "values"], "distances between rows of features")
        metric, scale = self.metric or DEFAULT_METRIC, self.scale or "none"
        return {"metric": metric, "scale": scale, "winsorize": self.winsorize}

    def _idle(self, layout: str) -> list[str]:
        given = (name for name in _ONLY_FOR if getattr(self, name))
        return [name for name in given if layout not in _ONLY_FOR[name]]


def flag(option: str, value: object = None) -> str:
    """An option as the command line and Python spell it, for a message."""
    dashed = "--" + option.replace("_", "-")
    if value is None:
        return f"{dashed} ({option}=)"
    return f"{dashed}{'' if value is True else f' {value}'} ({option}={value!r})"


def _texts(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, value if several else [value]))
