"""``mdscale place``: new objects into a saved map."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mdscale
from mdscale.cli.explaining import Looks, looks_options
from mdscale.cli.messages import print_json
from mdscale.cli.paths import PATH, check_outputs, check_pages
from mdscale.cli.reading import LIST, reading_options
from mdscale.errors import InputError
from mdscale.io.options import ReadOptions

if TYPE_CHECKING:
    from mdscale.fitted.record import FittedMap
    from mdscale.inference.projection import Placement

_TWO: dict[str, Any] = LIST | {"metavar": "OLD,NEW"}


@click.command("place")
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("file", type=PATH)
@click.option("--also", type=PATH, multiple=True, help="The same objects in another view or wave.")
@click.option("--source", metavar="NAME", multiple=True, help="The view or wave of each file.")
@click.option("-o", "--output", type=PATH, help="Coordinates: .csv, .tsv, .xlsx, .parquet, .json.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
@click.option("--plot", type=PATH, help="Draw them over the saved map: .png, .svg, .pdf, .pptx.")
@click.option("--report", type=PATH, help="Write an HTML report that works offline.")
@click.option("--waves", help="Names for the saved map's wave and for FILE's.", **_TWO)
@looks_options
@click.option("--scheduler", metavar="ADDRESS", help="Share the work out on this Dask cluster.")
@reading_options
def command(
    model_file: Path,
    file: Path,
    also: tuple[Path, ...],
    source: tuple[str, ...],
    output: Path | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    waves: list[str],
    looks: Looks,
    scheduler: str | None,
    options: ReadOptions,
) -> None:
    """Place the objects in FILE in a map that `mdscale map --save` wrote.

    FILE is read as the map's own file was. Respondents' answers place a new brand or a whole new
    wave or, for a map of factors, give their scores. Otherwise FILE has a row for each new object,
    with the features that were mapped or with a column for each mapped object. With -o,
    a large CSV or Parquet file of such rows is read a piece at a time.

    A map of several views or waves takes a file for each, or for those that --source names. For
    INDSCAL and for waves of dissimilarities, FILE alone holds the means over them.
    """
    from mdscale.archive.files import load
    from mdscale.cli.printing import with_coordinates
    from mdscale.diagnostics.orientation import as_saved
    from mdscale.fitted.record import record_of_fit
    from mdscale.inference.projection import Placement, project
    from mdscale.io.placing import streaming
    from mdscale.io.placing.answers import read_answers
    from mdscale.io.placing.objects import has_own_names, place_file, place_sources
    from mdscale.io.writing import check_table_path, json_fields, write_table
    from mdscale.summary import Summary, for_command, warned

    check_outputs([model_file, file, *also], [output, plot, report])
    check_pages([plot], report)
    if not (plot or report):
        looks.refuse()
    if waves and not (len(set(waves)) == len(waves) == 2 and (plot or report)):
        raise InputError("--waves takes two names, as in Spring,Autumn, for --plot or --report.")
    if output:
        check_table_path(output)
    if scheduler and (as_json or not output):
        raise InputError("--scheduler writes its result to a file. Give -o, and leave out --json.")
    if scheduler and (also or source):
        raise InputError("--scheduler shares out one file. Leave out --also and --source.")
    record, file = as_saved(record_of_fit(load(model_file))), file.expanduser()
    are_scores = bool(record.placer and record.placer.scores_respondents)
    if (plot or report) and (scheduler or are_scores):
        what = "Respondents' scores are not points of a map of items"
        what = "--scheduler draws nothing" if scheduler else what
        raise InputError(f"{what}. Leave out --plot and --report, and write them with -o.")
    answers = None if also or source or scheduler else read_answers(record, file, options)
    is_plain = answers is None and not (as_json or also or source or plot or report)
    streams = is_plain and output and output.suffix.lower() in streaming.OUTPUTS
    if output and (scheduler or (streams and streaming.is_large(file))):
        count = streaming.place_stream(record, file, output, options, scheduler)
        click.echo(f"Placed {count:,} objects, and wrote them to {output}.")
        return
    if answers is not None:
        placed = project(record, answers)
        placed.attrs["notes"] = answers.notes
        warned(answers.findings)
    elif also or source:
        placed = place_sources(record, [file, *also], source, options)
    else:
        placed = place_file(record, file, options)
    notes = tuple(map(for_command, placed.attrs.pop("notes")))
    if plot or report:
        # Rows that the map only numbers may be people, whose ids stay out of pictures.
        is_named = answers is not None or options.show_names or has_own_names(record)
        numbers = [f"new {number}" for number in range(1, len(placed) + 1)]
        places = (placed if is_named else placed.set_axis(numbers)).dropna()
        old, new = waves or _usual_names(places.index.isin(record.names).any(), options)
        _publish(record, Placement(places, answers, (old, new)), plot, report, looks)
    if output:
        write_table(placed, output)
    if as_json:
        print_json({**json_fields(placed), "notes": notes})
    else:
        facts = {
            "Map": record.description.title,
            "Fitted": f"{len(record.names):,}",
            "Placed": f"{len(placed.dropna()):,}",
        }
        heading = "Respondents' scores" if are_scores else "New objects"
        click.echo(with_coordinates(Summary(heading, facts, notes=notes), placed))


def _usual_names(is_wave: bool, options: ReadOptions) -> tuple[str, str]:
    """Words for a client, who does not know the files. The rows that were chosen name a wave."""
    from mdscale.data.names import in_prose

    if not is_wave:
        return "the original map", "the new set"
    tests = (test.partition("=") for test in options.where)
    chosen = ", ".join(in_prose(value, column) for column, _, value in tests)
    return "the earlier wave", chosen or "the new wave"


def _publish(
    record: "FittedMap", shown: "Placement", plot: Path | None, report: Path | None, looks: Looks
) -> None:
    from mdscale.reporting.page import write_report
    from mdscale.reporting.study import Study

    grid = record.profiles.table.as_grid() if record.profiles and record.stress else None
    title = looks.title or ""
    study = Study(record, placement=shown, properties=grid, for_command=True, **looks.shown())
    if report:
        write_report(study, report, title)
    if plot:
        picture = mdscale.plot.overlay(study.scene, shown.places, names=shown.names, title=title)
        mdscale.plot.save(picture, plot)
