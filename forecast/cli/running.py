"""Around each command: progress, questions, errors, and what is printed."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

import forecast

Result = TypeVar("Result")


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and turn input that must be fixed into a message and exit status 2."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # pyarrow's own holds on to memory
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow ours
    gc.disable()  # imports and workbooks make many objects, and little garbage
    from forecast import progress
    from forecast.names import printable

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would have no ₹
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        with progress.shown():
            yield
        gc.freeze()  # or Python would look through them all again, just to exit
    except BrokenPipeError:
        raise  # which click ends quietly
    except (forecast.InputError, OSError) as error:
        click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
        sys.exit(2)
    finally:
        gc.enable()


def command_line(*words: str) -> str:
    from shlex import join
    from subprocess import list2cmdline

    return (list2cmdline if os.name == "nt" else join)(["forecast", *words])


def asking(call: Callable[..., Result], cities: Sequence[str], options: dict[str, Any]) -> Result:
    """Where a file cannot say what its columns are, ask; or give the command that settles it."""
    from forecast.names import printable
    from forecast.read.overrides import Overrides, Question

    try:
        return call(**options)
    except Question as question:
        problem, answers, unsure = question.problem, question.answers, question.unsure
        cities = cities or [question.city]
    if can_ask := sys.stdin.isatty() and sys.stderr.isatty():
        click.echo(
            f"{printable(problem)}\nAmount is net sales, and ignore leaves a column out.", err=True
        )
        answers = [
            (
                click.prompt(f'What is "{printable(header)}"?', role, err=True)
                if header in unsure
                else role,
                header,
            )
            for role, header in answers
        ]
    columns = dict(Overrides.of([*options["columns"].items(), *answers]).pairs())
    words = [word for pair in columns.items() for word in ("--column", "=".join(pair))]
    words += ["--data", options["data"]] * (options["data"] != "data")
    command = command_line("check", *cities, *words, "--save")
    if can_ask:
        click.echo(f"To keep these answers, run:\n  {printable(command)}\n", err=True)
        return call(**options | {"columns": columns})
    raise forecast.InputError(
        f"{problem}\nCheck this reading against the file, change any role that is wrong (amount is "
        f'net sales, and "ignore" leaves a column out), and run it:\n  {command}'
    )


def check_out(out: str | None, no_report: bool) -> None:
    if out and no_report:
        raise click.UsageError("Give --out or --no-report, not both.")
    if out:  # before the work, which may be long
        from forecast.report.reports import check_destination

        check_destination(out)


def show(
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
