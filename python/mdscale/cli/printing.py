"""A fitted map as text or as JSON."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mdscale.cli.explaining import Explanation
from mdscale.estimators.base import coordinate_frame
from mdscale.io.layouts.result import Reading
from mdscale.io.writing import json_fields
from mdscale.summary import Summary

_FEW_ROWS, _MOST_ROWS = 20, 200
_FIELDS = (
    *("stress", "eigenvalues", "explained_ratio", "inertia", "n_missing", "source_names"),
    *("source_weights", "stress_per_source", "embeddings", "present", "coefficients", "drift"),
)


def with_coordinates(summary: Summary, coordinates: pd.DataFrame) -> Summary:
    """The summary as it is printed: with coordinates, and without the warnings on stderr."""
    facts = dict(summary.facts)
    if summary.findings:
        facts["Warnings"] = f"{len(summary.findings)}, printed on stderr"
    tables = _shortened("Coordinates", coordinates, _MOST_ROWS) | dict(summary.tables)
    return replace(summary, facts=facts, tables=tables, findings=())


def map_text(model: Any, explanation: Explanation) -> str:
    summary = model.summary()
    tables, coordinates = dict(summary.tables), model.to_pandas()
    if hasattr(model, "object_table"):
        tables = _shortened("Ideal points", coordinates, _FEW_ROWS) | tables
        coordinates = model.object_table()
    elif (columns := _column_coordinates(model)) is not None:
        tables = {"Coordinates of the columns": columns.head(_MOST_ROWS), **tables}
    if (fit := explanation.properties) is not None:
        shown = ["kind", "r2", "p_value", *model.to_pandas().columns]
        tables["Attributes"] = fit[shown].round(3).fillna("").rename_axis(None)
    if (spread := explanation.bootstrap) is not None:
        heading = f"Standard errors, from {spread.n_resamples:,} resamples"
        tables[heading] = _standard_errors(spread).head(_MOST_ROWS)
        for wave, own in spread.waves.items():
            tables[f"Standard errors in wave {wave}"] = _standard_errors(own).head(_MOST_ROWS)
        summary = replace(summary, notes=(*summary.notes, *spread.notes))
    parts = [with_coordinates(replace(summary, tables=tables), coordinates)]
    if explanation.comparison is not None:
        parts.append(replace(explanation.comparison.summary(), findings=()))
    return "\n\n".join(map(str, parts))


def map_fields(model: Any, reading: Reading, explanation: Explanation) -> dict[str, Any]:
    """What ``--json`` says of a fitted map."""
    fields = json_fields(model.to_pandas())
    for name in _FIELDS:
        if (value := getattr(model, f"{name}_", None)) is not None:
            fields[name] = np.asarray(value).tolist()
    if hasattr(model, "input_") and hasattr(model.input_, "n_missing"):
        fields["n_missing"] = model.input_.n_missing
    if (columns := _column_coordinates(model)) is not None:
        fields["columns"] = json_fields(columns)
    if hasattr(model, "loadings_"):
        fields["loadings"] = _records(model.loadings_)
    if explanation.properties is not None:
        fields["attributes"] = _records(explanation.properties)
    if explanation.bootstrap is not None:
        fields["standard_errors"] = _standard_errors(explanation.bootstrap).to_numpy().tolist()
        if waves := explanation.bootstrap.waves:
            errors = {wave: _standard_errors(own).T.to_dict("list") for wave, own in waves.items()}
            fields["wave_standard_errors"] = errors
    if (groups := explanation.comparison) is not None:
        maps = {str(name): json_fields(own) for name, own in groups.embeddings.items()}
        shifts = _records(groups.shifts)
        fields["segments"] = {"p_value": groups.p_value, "shifts": shifts, "maps": maps}
    return {**fields, "layout": reading.layout, "notes": model.notes_}


def _shortened(heading: str, table: pd.DataFrame, most: int) -> dict[str, pd.DataFrame]:
    if len(table) > most:
        heading = f"{heading} ({_FEW_ROWS} of {len(table):,}; -o writes them all)"
        table = table.head(_FEW_ROWS)
    return {heading: table.rename_axis(None)}


def _column_coordinates(model: Any) -> pd.DataFrame | None:
    if not hasattr(model, "column_names_"):
        return None
    columns = coordinate_frame(model.column_embedding_, model.column_names_).rename_axis(None)
    return None if list(columns.index) == list(model.to_pandas().index) else columns


def _standard_errors(spread: Any) -> pd.DataFrame:
    errors = np.sqrt(spread.covariances.diagonal(axis1=1, axis2=2))
    return coordinate_frame(errors, spread.names).rename_axis(None)


def _records(frame: pd.DataFrame) -> dict[str, Any]:
    return frame.astype(object).where(frame.notna(), None).rename(index=str).to_dict("index")
