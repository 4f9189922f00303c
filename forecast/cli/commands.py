"""The commands. The library is imported only when it is needed."""

from functools import partial
from typing import Any

import click

import forecast
from forecast.cli.options import (
    as_json,
    as_typed,
    country,
    deciding,
    from_source,
    reading,
    reporting,
    seeded,
    with_columns,
)
from forecast.cli.running import asking, check_out, command_line, saved, show, working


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
@deciding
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
    save_budget: bool,
    out: str | None,
    no_report: bool,
    json: bool,
    **options: Any,
) -> None:
    """Forecast a new city's revenue, profit and cash, and write the report."""
    with working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        check_out(out, no_report)
        run = asking(partial(forecast.forecast_city, source, targets), (), with_columns(options))
        files = saved(run, out, no_report, save_budget)
        show(as_json.city_json(run) if json else briefs.city_brief(run), [], run.currency, **files)


@main.command()
@click.argument("name", metavar="CITY")
@click.option("--months", default=12, metavar="N", help="Whole months ahead.", show_default=True)
@click.option("--outlet", "outlets", multiple=True, metavar="NAME", help="Show only this outlet.")
@country
@deciding
@reading
@reporting
@as_json
def sales(
    name: str, save_budget: bool, out: str | None, no_report: bool, json: bool, **options: Any
) -> None:
    """Forecast the outlets that you have, by day and by month."""
    with working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        check_out(out, no_report)
        run = asking(partial(forecast.forecast_sales, name), [name], with_columns(options))
        files = saved(run, out, no_report, save_budget)
        result = as_json.sales_json(run) if json else briefs.sales_brief(run)
        show(result, [], run.source.city.currency, **files)


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@reading
@click.option("--save", is_flag=True, help="Keep what these options say of the files.")
@click.option("--left-out", metavar="FILE.csv", help="Save the rows left out, with the reasons.")
@as_json
def check(
    paths: tuple[str, ...], save: bool, left_out: str | None, json: bool, **options: Any
) -> None:
    """Show what was read, left out and totalled."""
    with working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        read = asking(partial(forecast.read_city, *paths), paths, with_columns(options))
        files = {"left_out_file": forecast.write_left_out(read, left_out)} if left_out else {}
        files |= {"columns_file": forecast.write_columns(read)} if save else {}
        result = as_json.check_json(read) if json else briefs.check_brief(read)
        show(result, read.notes, read.currency, **files)


@main.command()
@click.argument("name", metavar="CITY")
@from_source
@reading
def init(name: str, source: str, **options: Any) -> None:
    """Write a filled-in workbook to edit for a new city."""
    with working():
        options = with_columns(options)
        path, origin = asking(partial(forecast.init_city, name, source), [source], options)
        source = f"example:{source.rpartition(':')[2]}" if origin.city.files.example else source
        words = ["--from", source, "--to", name, *as_typed(options)]
        example = " (simulated example data)" if origin.city.files.example else ""
        wrote = (
            f"Wrote {path}, filled in from {origin.name}{example}. Edit its yellow cells, save "
            "it, and run:"
        )
        show(
            wrote,
            [forecast.Note(note.text) for note in (*origin.city.notes, *origin.notes)],
        )
        click.echo(f"\n  {command_line('city', *words)}")


@main.command()
@click.argument("source")
@country
@reading
@reporting
@as_json
def backtest(source: str, out: str | None, no_report: bool, json: bool, **options: Any) -> None:
    """Try the forecast on your own outlets, openings and past."""
    with working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        check_out(out, no_report)
        record = asking(partial(forecast.backtest, source), [source], with_columns(options))
        report = None if no_report else forecast.write_report(record, out)
        result = as_json.backtest_json(record) if json else briefs.backtest_brief(record)
        show(result, record.notes, report=report)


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
@click.option("--out", metavar="FILE", help="Write a report with charts: .xlsx or .html.")
@as_json
def variance(
    samples: tuple[int, ...],
    more_samples: tuple[int, ...],
    out: str | None,
    json: bool,
    **options: Any,
) -> None:
    """Compare the variance of Monte Carlo and of importance sampling."""
    with working():
        from forecast.report import as_json
        from forecast.report.pages import briefs

        check_out(out, False)
        options |= {"samples": samples + more_samples} if samples + more_samples else {}
        experiment = forecast.variance_experiment(**options)
        report = forecast.write_report(experiment, out) if out else None
        result = as_json.variance_json(experiment) if json else briefs.variance_brief(experiment)
        show(result, [], report=report)
