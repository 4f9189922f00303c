"""The options that several commands share."""

from collections.abc import Callable, Iterable
from typing import Any

import click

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
    click.option("--since", metavar="DATE", help="Use sales from this day on, as in 2026-03-14."),
    click.option("--until", metavar="DATE", help="Use sales up to this day."),
    click.option("--encoding", metavar="NAME", help="Of text files, as in cp1251."),
    click.option("--time-zone", metavar="NAME", help="For times in UTC, as in Asia/Kolkata."),
    click.option("--skip-unreadable", is_flag=True, help="Leave out rows that cannot be read."),
)
reporting = _options(
    click.option(
        "--out", metavar="FILE", help="The report: .xlsx or .html.  [default: in ./reports]"
    ),
    click.option("--no-report", is_flag=True, help="Write no report."),
)
deciding = _options(
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="SETTING=VALUE",
        help="Try a setting, as in price_change=8%.",
    ),
    click.option("--save-budget", is_flag=True, help="Freeze this forecast as the budget."),
)
as_json = click.option("--json", "json", is_flag=True, help="Print one JSON object.")
seeded = click.option(
    "--seed",
    default=0,
    type=click.IntRange(0),
    metavar="N",
    help="The seed for every simulation.",
    show_default=True,
)
from_source = _options(
    click.option(
        "--from", "source", required=True, metavar="SOURCE", help="The city whose orders you have."
    ),
    click.option("--from-outlet", metavar="NAME", help="Use only this outlet's orders."),
)


country = click.option("--country", metavar="CODE", help="For holidays and festivals, as in IN.")


def pairs(given: Iterable[str], option: str, shape: str) -> list[tuple[str, str]]:
    parts = [pair.partition("=") for pair in given]
    if not all(equals for _, equals, _ in parts):
        raise click.BadParameter(f"write it as {shape}.", param_hint=option)
    return [(name, value) for name, _, value in parts]


def with_columns(options: dict[str, Any]) -> dict[str, Any]:
    """The options, as the library's functions take them."""
    from forecast.read.overrides import Overrides

    options = dict(options)
    if "settings" in options:
        options["settings"] = dict(
            pairs(options["settings"], "--set", "SETTING=VALUE, as in price_change=10%")
        )
    columns = pairs(options.pop("column"), "--column", 'ROLE=HEADER, as in "item=Dish"')
    columns += [(name, choice) for name in ("dates", "decimal") if (choice := options.pop(name))]
    return options | {"columns": dict(Overrides.of(columns).pairs())}


def as_typed(options: dict[str, Any]) -> list[str]:
    """The words that repeat these options for reading a source."""
    words = [] if options["data"] == "data" else ["--data", options["data"]]
    for option in ("from_outlet", "since", "until", "encoding", "time_zone"):
        if options[option]:
            words += [f"--{option.replace('_', '-')}", options[option]]
    if options["skip_unreadable"]:
        words.append("--skip-unreadable")
    for role, header in options["columns"].items():
        words += ["--column", f"{role}={header}"]
    return words
