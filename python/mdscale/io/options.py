"""The options that every reader takes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from mdscale.data.features.scales import SCALES
from mdscale.errors import InputError, check_choice, check_count

# Each is a module of `mdscale.io.layouts`. The first that is sure of a table takes it.
LAYOUTS = (
    "matrix",
    "cardsort",
    "pairs",
    "ratings",
    "grid",
    "community",
    "questionnaire",
    "features",
)
VALUES = ("dissimilarity", "similarity", "correlation")
CORRELATIONS = ("pearson", "spearman", "polychoric")
SEPARATORS = (",", ";", "\t", "|", " ")
DEFAULT_METRIC = "euclidean"
# The layouts whose rows are the objects, each with its usual metric.
ROW_LAYOUTS = {"features": DEFAULT_METRIC, "community": "braycurtis"}

# The options that only some layouts take. Each layout lists its own.
PARTICULAR = (
    *("values", "maximum", "symmetrize", "directed", "triangle", "clip_negatives", "answers"),
    *("case_weight", "id_column", "correlation", "reverse", "center_respondents"),
    *("metric", "scale", "winsorize", "brand", "brand_column"),
)
_LISTS = ("missing", "columns", "exclude", "drop", "where", "extra", "reverse")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is a keyword of the ``read_*`` functions.

    Attributes
    ----------
    layout : str, optional
        ``"matrix"``, ``"pairs"``, ``"ratings"``, ``"cardsort"``, ``"questionnaire"``, ``"grid"``,
        ``"community"`` or ``"features"``. Needed where the table could be several things.
    values : {"dissimilarity", "similarity", "correlation"}, optional
        What the numbers of a matrix, pair list or ratings mean, unless the file settles it.
    maximum : float, optional
        The top of a similarity scale. By default, the largest value.
    symmetrize, directed : bool
        Average the two directions of each pair; or keep both, as a square frame for ``DriftMDS``.
    triangle : {"lower", "upper"}, optional
        Read only this triangle of a matrix.
    clip_negatives : bool
        Take negative dissimilarities as 0.
    missing : sequence
        Codes or words that stand for a missing answer.
    keep_codes : bool
        Keep values that lie far off the scale, such as 99 on a scale of 1 to 5.
    answers : sequence of str, or mapping; or a list of these
        The text answers of each scale from lowest to highest, or the number of each answer.
    columns, exclude : sequence of str
        The columns to read, and to leave out: names, globs, or positions from 1 such as ``"3-9"``.
        For a long table, ``columns`` gives the columns in the order of their roles.
    drop : sequence of str
        Objects to leave out.
    where : mapping, or sequence of ``"COLUMN=VALUE"``
        Keep the rows that have these values. Of several for one column, any will do.
    case_weight, id_column, brand_column : str, optional
        The columns of sampling weights, of respondents or rows' names, and of a grid's brands.
    show_names, hide_names : bool
        Label respondents by their ids, not by numbers; or number the rows of any features too.
    extra : sequence of str
        Columns to read beside the data, such as a segment. They do not become items.
    correlation : {"pearson", "spearman", "polychoric"}, optional
        How a questionnaire's items are correlated. By default, Pearson's way.
    reverse : sequence of str
        Items worded the other way round, whose scale is to be turned.
    center_respondents : bool
        Subtract each respondent's mean answer, which removes a tendency to agree with everything.
    metric, scale, winsorize
        How rows of features become dissimilarities, as in `mdscale.pairwise`.
    brand : str, optional
        The name of any one brand, which tells a grid's brands from its attributes.
    transpose : bool
        Swap the table's rows and columns first.
    header_rows : int, optional
        How many filled rows stand above the data, titles included.
    sheet : str or int, optional
        The name of a worksheet, or its number counted from 1.
    encoding, separator, decimal : str, optional
        For text files, where detection fails.
    plan : mapping, optional
        The plan of an earlier table of features, whose columns and codings are to be used again.
    """

    layout: str | None = None
    values: str | None = None
    maximum: float | None = None
    symmetrize: bool = False
    directed: bool = False
    triangle: str | None = None
    clip_negatives: bool = False
    missing: Sequence[Any] = ()
    keep_codes: bool = False
    answers: Any = ()
    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    drop: Sequence[str] = ()
    where: Any = ()
    case_weight: str | None = None
    id_column: str | None = None
    brand_column: str | None = None
    show_names: bool = False
    hide_names: bool = False
    extra: Sequence[str] = ()
    correlation: str | None = None
    reverse: Sequence[str] = ()
    center_respondents: bool = False
    metric: str | None = None
    scale: str | None = None
    winsorize: float | None = None
    brand: str | None = None
    transpose: bool = False
    header_rows: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    plan: Mapping[str, Any] | None = None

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
        check_choice("triangle", self.triangle, ("lower", "upper", None))
        check_count("header_rows", self.header_rows or 0, least=0)
        if self.show_names and self.hide_names:
            raise InputError(f"Give {flag('show_names', True)} or --hide-names, not both.")
        if isinstance(self.where, Mapping):
            tests = [f"{name}={v}" for name, some in self.where.items() for v in _texts(some)]
            object.__setattr__(self, "where", tests)
        if isinstance(self.metric, str):
            from mdscale.data.features.metrics import metric_name

            object.__setattr__(self, "metric", metric_name(self.metric))
        for name in _LISTS:
            object.__setattr__(self, name, _texts(getattr(self, name)))
        object.__setattr__(self, "answers", _scales(self.answers))

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        """Options from the keywords of a ``read_*`` call."""
        known = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in known:
                raise TypeError(f"{name!r} is not a reading option. They are: {', '.join(known)}.")
        return cls(**keywords)

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}

    def changed(self, changes: Mapping[str, Any]) -> "ReadOptions":
        """These options with some others. Codes, scales and what is left out are added to."""
        added = {"missing", "answers", "exclude", "drop"} & changes.keys()
        return replace(self, **{**changes, **{n: (*getattr(self, n), *changes[n]) for n in added}})

    def refuse(self, names: Iterable[str], purpose: str) -> None:
        """Refuse options that the layout allows, but that do nothing for this purpose."""
        for name in names:
            if getattr(self, name) not in (None, "none"):
                raise InputError(f"{flag(name)} does not apply to {purpose}. Leave it out.")

    def distance_settings(self, layout: str) -> dict[str, Any]:
        """The estimators' parameters for a layout's distances. Options they ignore are refused."""
        if layout not in ROW_LAYOUTS:
            self.refuse(["scale"], "the distances between brands")
            return {}
        self.refuse(["case_weight", "values"], "distances between rows of features")
        # Log-ratios are no amounts, and the distance between them is Aitchison's.
        usual = DEFAULT_METRIC if self.scale == "clr" else ROW_LAYOUTS[layout]
        metric, scale = self.metric or usual, self.scale or "none"
        return {"metric": metric, "scale": scale, "winsorize": self.winsorize}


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


def _scales(answers: Any) -> tuple[dict[str, float], ...]:
    """One scale or several, each as the number of every answer."""
    if isinstance(answers, Mapping):
        return ({str(text): float(code) for text, code in answers.items()},) if answers else ()
    listed = [answers] if isinstance(answers, str) else list(() if answers is None else answers)
    if all(isinstance(scale, Mapping | list | tuple) for scale in listed):
        return tuple(scale for some in listed for scale in _scales(some))
    return _scales({answer: code for code, answer in enumerate(listed, 1)})
