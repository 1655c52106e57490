"""The sections on sources, waves, preferences, constraints and drift."""

from mdscale import plot
from mdscale.estimators.constrained import ConstrainedMDS
from mdscale.estimators.drift import DriftMDS
from mdscale.estimators.dynamic import DynamicMDS
from mdscale.estimators.indscal import INDSCAL
from mdscale.estimators.several import SourcesEstimator
from mdscale.estimators.unfolding import Unfolding
from mdscale.plot.style import MAP_SIZE
from mdscale.reporting.blocks import Block, Section, Table, picture
from mdscale.reporting.study import Study

_HALF = (5.8, 5.4)


def movement_section(study: Study) -> Section | None:
    if not isinstance(model := study.model, DynamicMDS):
        return None
    caution = (
        "They include sampling error, so test a move before you act on it."
        if study.bootstrap is None
        else "An object whose ellipses do not overlap has moved more than sampling error explains."
    )
    shown = {"bootstrap": study.bootstrap, "labels": study.labels}
    return Section(
        "Movement",
        [
            "The map above shows each object's average place, and this one its place in each "
            f"wave. A smoothness of {model.smoothness:g} holds the moves back. {caution}",
            picture(plot.trajectories, model, size=MAP_SIZE, **shown),
            Table(model.movements(), "Moves, as shares of a typical distance", folded=True),
            Table(model.trajectories(), "Coordinates by wave", folded=True),
        ],
    )


def sources_section(study: Study) -> Section | None:
    if not isinstance(model := study.model, SourcesEstimator):
        return None
    table = model.source_table()
    kind = str(table.index.name)
    blocks: list[Block] = [
        f"The map describes a {kind} with high stress less well than the others."
    ]
    if isinstance(model, INDSCAL) and model.n_components > 1:
        blocks += [
            "Each source sees the map stretched by its own weights. Read a source's direction "
            "from the origin; its distance mostly reflects how large its numbers are.",
            picture(plot.source_weights, model, size=_HALF),
        ]
    size = (_HALF[0], min(_HALF[1], 2.2 + 0.25 * len(table)))
    blocks += [
        picture(plot.stress_per_source, model, size=size),
        Table(table, f"By {kind}", folded=True),
    ]
    return Section(f"The {kind}s", blocks)


def preferences_section(study: Study) -> Section | None:
    if not isinstance(model := study.model, Unfolding):
        return None
    return Section(
        "Preferences",
        [
            f"In {model.order_recovered_:.0%} of the choices between two objects, the one that a "
            "respondent prefers is the closer on the map; random answers reach 60–70%. An object "
            "amid many respondents is widely liked; a crowd with no object near it is unserved.",
            Table(model.object_table()),
        ],
    )


def constraint_section(study: Study) -> Section | None:
    if not isinstance(model := study.model, ConstrainedMDS):
        return None
    table = model.coefficient_table()
    return Section(
        "The constraint",
        [
            f"Stress-1 is {model.stress_:.3f} under the constraint, and {model.free_stress_:.3f} "
            "without it. The smaller the gap, the better the constraint describes the data.",
            Table(table, "Movement per standard deviation of an attribute") if len(table) else None,
        ],
    )


def drift_section(study: Study) -> Section | None:
    if not isinstance(model := study.model, DriftMDS):
        return None
    return Section(
        "Drift",
        [
            f"The two directions of a pair differ by {model.skew_share_:.0%} of the table's "
            "variance. The map shows their mean, and the arrows show the difference.",
            picture(plot.drift, model, labels=study.labels, size=MAP_SIZE),
            Table(model.drift_table().sort_values("net gain", ascending=False), "Drift", True),
        ],
    )
