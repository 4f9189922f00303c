"""The command line: options, calls and exit status. The rest is imported only when it is needed."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

import forecast

Command = Callable[..., Any]


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


reading = _options(
    click.option(
        "--data", default="data", metavar="DIR", help="The folder of cities.  [default: data]"
    ),
    click.option(
        "--column",
        multiple=True,
        metavar="ROLE=HEADER",
        help='Say what a column is, as in "item=Dish".',
    ),
    click.option(
        "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2026."
    ),
    click.option(
        "--decimal", type=click.Choice(["point", "comma"]), help="How to read 1.250 and 1,250."
    ),
)
reporting = _options(
    click.option(
        "--out", metavar="FILE.xlsx", help="Where the report goes.  [default: in ./reports]"
    ),
    click.option("--no-report", is_flag=True, help="Write no workbook."),
)
as_json = click.option("--json", "json", is_flag=True, help="Print one JSON object.")
seeded = click.option("--seed", default=0, help="The seed for every simulation.", show_default=True)
from_source = _options(
    click.option(
        "--from", "source", required=True, metavar="SOURCE", help="The city whose orders you have."
    ),
    click.option("--from-outlet", metavar="NAME", help="Use only this outlet's orders."),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(forecast.__version__, prog_name="forecast")
def main() -> None:
    """Forecast a new city's revenue from the orders of one you already have.

    \b
    Try it on the example:  forecast city --from mysore --to bangalore

    A city is a folder or a workbook in ./data, a path, or example:NAME.
    """


@main.command()
@from_source
@click.option(
    "--to",
    "targets",
    required=True,
    multiple=True,
    metavar="TARGET",
    help="The new city. Repeat it to compare several.",
)
@click.option(
    "--to-outlet", multiple=True, metavar="NAME", help="Take this outlet of the target's log."
)
@click.option("--items-per-order", type=float, metavar="X", help="Items on an average bill there.")
@click.option("--orders-per-day", type=float, metavar="X", help="Your assumption, for one outlet.")
@click.option(
    "--samples", default=10_000, metavar="N", help="Draws in the comparison.", show_default=True
)
@seeded
@reading
@reporting
@as_json
def city(
    source: str,
    targets: tuple[str, ...],
    out: str | None,
    no_report: bool,
    json: bool,
    **options: Any,
) -> None:
    """Forecast revenue in a new city, and write the Excel report."""
    with _working():
        from forecast.report import as_json
        from forecast.report.pages import briefs, sentences

        _check_out(out, no_report)
        run = forecast.forecast_city(source, targets, **_with_columns(options))
        report = None if no_report else forecast.write_report(run, out)
    result = as_json.city_json(run) if json else briefs.city_brief(run)
    _show(result, sentences.all_notes(run), run.currency, report=report)


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@reading
@click.option("--save", is_flag=True, help="Keep --column, --dates and --decimal beside the data.")
@click.option("--left-out", metavar="FILE.csv", help="Save the rows left out, with the reasons.")
@as_json
def check(
    paths: tuple[str, ...], save: bool, left_out: str | None, json: bool, **options: Any
) -> None:
    """Show what was read, left out and totalled."""
    with _working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        read = forecast.read_city(*paths, **_with_columns(options))
        saved = {"left_out_file": forecast.write_left_out(read, left_out)} if left_out else {}
        saved |= {"columns_file": forecast.write_columns(read)} if save else {}
    _show(
        as_json.check_json(read) if json else briefs.check_brief(read),
        read.notes,
        read.currency,
        **saved,
    )


@main.command()
@click.argument("name", metavar="CITY")
@from_source
@reading
def init(name: str, source: str, **options: Any) -> None:
    """Write a filled-in workbook to edit for a new city."""
    with _working():
        from shlex import join
        from subprocess import list2cmdline

        from forecast.report.pages.blocks import Text

        options = _with_columns(options)
        path, origin = forecast.init_city(name, source, **options)
    source = f"example:{source.rpartition(':')[2]}" if origin.city.example else source
    command = ["forecast", "city", "--from", source, "--to", name]
    command += ["--from-outlet", options["from_outlet"]] if options["from_outlet"] else []
    command += ["--data", options["data"]] if options["data"] != "data" else []
    command += [
        word for pair in options["columns"].items() for word in ("--column", "=".join(pair))
    ]
    example = " (simulated example data)" * origin.city.example
    wrote = (
        f"Wrote {path}, filled in from {origin.name}{example}. Edit its yellow cells, save it, and "
        "run:"
    )
    _show([Text(wrote)], [forecast.Note(note.text) for note in (*origin.city.notes, *origin.notes)])
    click.echo(f"\n  {(list2cmdline if os.name == 'nt' else join)(command)}")


@main.command()
@click.argument("source")
@reading
@reporting
@as_json
def backtest(source: str, out: str | None, no_report: bool, json: bool, **options: Any) -> None:
    """Forecast each of your outlets from the others."""
    with _working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        _check_out(out, no_report)
        record = forecast.backtest(source, **_with_columns(options))
        report = None if no_report else forecast.write_report(record, out)
    _show(
        as_json.backtest_json(record) if json else briefs.backtest_brief(record),
        record.notes,
        report=report,
    )


@main.command()
@click.option(
    "--proposal",
    default="normal:5,1",
    help="normal:MEAN,DEVIATION or uniform:LOW,HIGH.",
    show_default=True,
)
@click.option(
    "--samples",
    type=int,
    multiple=True,
    metavar="N ...",
    help="Draws in each estimate.  [default: 1 5 10 100 1000]",
)
@click.argument("more_samples", type=int, nargs=-1, metavar="")
@click.option(
    "--experiments",
    default=10_000,
    metavar="N",
    help="Repeats of each estimate.",
    show_default=True,
)
@seeded
@click.option("--out", metavar="FILE.xlsx", help="Write a workbook with charts.")
@as_json
def variance(
    samples: tuple[int, ...],
    more_samples: tuple[int, ...],
    out: str | None,
    json: bool,
    **options: Any,
) -> None:
    """Compare the variance of Monte Carlo and of importance sampling."""
    with _working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        _check_out(out, False)
        options |= {"samples": samples + more_samples} if samples + more_samples else {}
        experiment = forecast.variance_experiment(**options)
        report = forecast.write_report(experiment, out) if out else None
    _show(
        as_json.variance_json(experiment) if json else briefs.variance_brief(experiment),
        [],
        report=report,
    )


@contextmanager
def _working() -> Iterator[None]:
    """Show progress, and turn input that must be fixed into a message and exit status 2."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # pyarrow's own holds on to memory
    from forecast import progress
    from forecast.names import printable

    gc.set_threshold(200_000)  # imports and workbooks make many objects, and little garbage
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a console may have no ₹
    try:
        with progress.shown():
            yield
        gc.freeze()  # or Python would look through them all again, just to exit
    except (forecast.InputError, OSError) as error:
        click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
        sys.exit(2)


def _with_columns(options: dict[str, Any]) -> dict[str, Any]:
    columns = {}
    for pair in options.pop("column"):
        role, equals, header = pair.partition("=")
        if not equals:
            raise click.BadParameter(
                'write it as ROLE=HEADER, as in "item=Dish".', param_hint="--column"
            )
        columns[role] = header
    formats = {name: choice for name in ("dates", "decimal") if (choice := options.pop(name))}
    return options | {"columns": columns | formats}


def _check_out(out: str | None, no_report: bool) -> None:
    if out and no_report:
        raise click.UsageError("Give --out or --no-report, not both.")
    if out:  # before the work, which may be long
        from forecast.report.reports import check_destination

        check_destination(out)


def _show(
    result: Any, notes: Iterable["forecast.Note"], currency: str = "", **files: object
) -> None:
    from forecast.report import as_json, terminal
    from forecast.report.pages.blocks import Text

    if isinstance(result, dict):
        click.echo(as_json.dumps(result | files))
        return
    if remarks := [f"Note: {note.text}" for note in notes if not note.warning]:
        click.echo(terminal.render(map(Text, [*remarks, ""]), wrap=sys.stderr.isatty()), err=True)
    written = [
        f"{name.replace('_', ' ').capitalize()}: {path}" for name, path in files.items() if path
    ]
    click.echo(
        terminal.render(
            [*result, *map(Text, [""] * bool(written) + written)], currency, sys.stdout.isatty()
        )
    )
