"""A file of new objects, read as the fitted one was and placed in its map."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mdscale.data.coordinates import coordinate_frame
from mdscale.data.dissimilarities.dissimilarities import Dissimilarities
from mdscale.data.dissimilarities.pair_values import Conversion
from mdscale.data.features.feature_space import FeatureSpace
from mdscale.data.features.features import Features
from mdscale.data.features.labelled_rows import LabelledRows, read_table
from mdscale.data.features.metrics import AMOUNTS
from mdscale.data.names import locate
from mdscale.data.new_objects import converted, new_conversion
from mdscale.errors import InputError, name_list
from mdscale.fitted.record import Fitted, FittedMap, Placer, needed, record_of_fit
from mdscale.io.options import DEFAULT_METRIC, ROW_LAYOUTS, ReadOptions, flag
from mdscale.io.plan import CATEGORY, VALUE, Field, Plan
from mdscale.io.reader import Reader
from mdscale.io.refusal import Refusal, Way


def place_file(model: Fitted, source: Any, options: ReadOptions) -> pd.DataFrame:
    """The coordinates of the rows of a file or frame, with the reader's notes in ``attrs``.

    A row holds an object's features or, if the model was fitted to dissimilarities, has a column
    for each fitted object. Unnamed rows have a ``RangeIndex`` from 1.
    """
    placer = _placer_of(model)
    fitted = placer.fitted
    if (data := placer.sources) is not None:
        if not data.has_means:
            return place_sources(model, [source], (), options)
        fitted = data.pooled(data.values)
    rows = _read_objects(placer, fitted, source, options)
    placed = _placed(placer.place(rows, **_said(fitted)), [rows])
    # With no counts, a sample is equally far from all others.
    are_counts = isinstance(fitted, Features) and fitted.space.metric in AMOUNTS
    if are_counts and (empty := ~rows.any(axis=1).to_numpy()).any():
        placed.loc[empty] = np.nan
        note = f"Samples with no counts have no place: {name_list(rows.index[empty])}."
        placed.attrs["notes"] += (note,)
    return placed


def place_sources(
    model: Fitted, files: Sequence[Any], sources: Sequence[str], options: ReadOptions
) -> pd.DataFrame:
    """As ``place_file``, with one file for each of ``sources``: by default, all of the model's."""
    placer = _placer_of(model)
    if (data := placer.sources) is None:
        raise InputError("This map has no views, waves or sources, so it takes one file.")
    kind = data.kind
    sources = sources or data.sources
    if len(set(sources)) != len(files) or len(sources) != len(files):
        raise InputError(
            f"This map has the {kind}s {name_list(data.sources)}. Give one file for each with "
            f"--also, or name each file's own {kind} with --source."
        )
    fitted = [data.source(at) for at in locate(sources, data.sources, f"the {kind}s")]
    # Among several files, the options for dissimilarities are not about those of features.
    has_matrix = any(isinstance(own, Dissimilarities) for own in fitted)
    plain = replace(options, values=None, maximum=None) if has_matrix else options
    tables = {}
    for label, own, file in zip(sources, fitted, files, strict=True):
        try:
            reading = plain if isinstance(own, Features) else options
            tables[label] = _read_objects(placer, own, file, reading)
        except InputError as error:
            raise InputError(f"For {kind} {label!r}: {error}") from None
    return _placed(placer.place(tables, values="dissimilarity"), list(tables.values()))


def has_own_names(record: FittedMap) -> bool:
    """Whether the fitted rows go by their labels, which may be digits too."""
    placer = _placer_of(record)
    plan = _fitted_plan(placer, placer.fitted) if isinstance(placer.fitted, Features) else None
    return (
        bool(plan and plan.having("object") and not plan.numbered) or not record.names[0].isdigit()
    )


def _said(fitted: object) -> dict[str, str]:
    """What ``place`` is told of rows that have been converted already."""
    return {"values": "dissimilarity"} if isinstance(fitted, Dissimilarities) else {}


def _placer_of(model: Fitted) -> Placer:
    return needed(record_of_fit(model).placer, model, "an mdscale estimator's fit")


def _placed(points: Any, tables: list[pd.DataFrame]) -> pd.DataFrame:
    placed = coordinate_frame(np.asarray(points), tables[0].index)
    placed.index = tables[0].index.rename("name")
    placed.attrs["notes"] = tuple(dict.fromkeys(n for rows in tables for n in rows.attrs["notes"]))
    return placed


def _read_objects(placer: Placer, fitted: Any, source: Any, options: ReadOptions) -> pd.DataFrame:
    if options.layout not in (None, "matrix", *ROW_LAYOUTS):
        raise InputError(f"New objects come one to a row, not in the {options.layout} layout.")
    options.refuse(["metric", "scale", "winsorize", "case_weight"], "a map that is already fitted")
    if placer.scores_respondents and placer.reading:
        about_file = ("sheet", "header_rows", "encoding", "separator", "decimal", "missing")
        saved = ReadOptions(**{k: v for k, v in placer.reading.items() if k in about_file})
        options = saved.changed(options.given())
    if not isinstance(fitted, Dissimilarities):
        options.refuse(["values", "maximum"], "rows of features")
        rows = _read_rows(source, _fitted_plan(placer, fitted), options)
        if isinstance(fitted, Features):
            rows.attrs["notes"] += _species_notes(fitted.space, read_table(rows))
        return rows
    # A model of several sources does not keep how each became dissimilarities.
    known = Conversion("pooled") if placer.sources else fitted.conversion
    if options.values != "similarity":
        options.refuse(["maximum"], f"{options.values or 'dissimilarity'} values")
    conversion = new_conversion(known, options.values, options.maximum)
    rows = _read_rows(source, _plan_of(fitted.names if fitted.is_labelled else ()), options)
    if conversion is not None:
        rows = rows.astype(float)
        rows[:] = converted(rows.to_numpy(), conversion, list(map(str, rows.index)))
    return rows


def _species_notes(space: FeatureSpace, table: LabelledRows) -> list[str]:
    """Both lists are shown, since a species that is spelt in another way stands in each."""
    absent = (table.with_absent(space.columns or ()).columns or ())[table.shape[1] :]
    new = space.new_species(table)
    fate = "are left out under this scale or metric" if space.widened(table) is space else "count"
    notes = [f"Species that the new file does not list count as 0: {name_list(absent)}."] * bool(
        absent
    )
    return notes + [f"Species that are new to the map {fate}: {name_list(new)}."] * bool(new)


def _read_rows(source: Any, plan: Plan, options: ReadOptions) -> pd.DataFrame:
    """The rows under their own ids, which only the coordinates will carry."""
    metric = "gower" if plan.having(CATEGORY) else DEFAULT_METRIC
    options = replace(options, layout=plan.layout, plan=plan.to_dict(), values=None, maximum=None)
    options = replace(options, transpose=plan.transpose or options.transpose, metric=metric)
    reader, options = Reader(source), replace(options, show_names=not options.hide_names)
    try:
        return reader.read(options).data
    except Refusal as refusal:
        turned = [Way("the new objects are its columns", {"transpose": True})]
        if refusal.ways or not refusal.has_cells or not reader.working(options, turned):
            raise
        advice = f"If {turned[0].meaning}, add {flag('transpose')}."
        raise InputError(f"{refusal.cause} {advice}") from None


def _fitted_plan(placer: Placer, fitted: Any) -> Plan:
    """The plan of the fitted file. A frame has only its columns, and format 1 its codings too."""
    if placer.scores_respondents and placer.reading:
        plan = Plan.from_dict(placer.reading["plan"])
        items = (replace(own, at={"feature": own.at["item"]}) for own in plan.columns)
        return replace(plan, layout="features", columns=tuple(items))
    space = fitted.space if isinstance(fitted, Features) else None
    saved = space.reading if space else placer.reading or {}
    # Only the reading of a file of respondents names its layout.
    if "plan" in saved and "layout" not in saved:
        return Plan.from_dict(saved["plan"])
    names = fitted.space.columns if placer.sources else placer.columns
    plan = _plan_of(() if names is None else list(names))
    saved = {} if "plan" in saved else saved
    coded = {own.column for own in space.categories} if space else ()
    columns = []
    for i, own in enumerate(plan.columns):
        header = saved["columns"][i] if saved.get("columns") else own.header
        role, coding = CATEGORY if i in coded else VALUE, saved.get("answers", {}).get(header, {})
        columns.append(replace(own, header=header, role=role, coding=coding))
    codes = {name: saved[name] for name in ("missing", "keep_codes") if name in saved}
    return replace(plan, columns=tuple(columns), **codes)


def _plan_of(names: Sequence[str]) -> Plan:
    return Plan("features", columns=tuple(Field(0, n, VALUE, at={"feature": n}) for n in names))
