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

TURN = 2e-4  # seconds that one thread may keep another waiting; Python's own is 25 times this
KEPT_MEMORY = 31 << 20  # bytes; just under the most that has that effect


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and turn input that must be fixed into a message and exit status 2."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow ours
    gc.disable()  # imports and workbooks make many objects, and little garbage
    sys.setswitchinterval(TURN)
    bytes(KEPT_MEMORY)  # glibc then keeps that much to use again, as mallopt(3) explains
    from forecast import progress
    from forecast.names import printable

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would have no ₹
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        with progress.shown():
            yield
        gc.freeze()  # or the collector would look through them all at once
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
    except Question as error:
        question = error

    def settled(answers: Sequence[tuple[str, str]]) -> dict[str, str]:
        return dict(Overrides.of(answers).over(Overrides.of(options["columns"].items())).pairs())

    def command(answers: Sequence[tuple[str, str]]) -> str:
        words = [word for pair in settled(answers).items() for word in ("--column", "=".join(pair))]
        if options["data"] != "data":
            words += ["--data", options["data"]]
        return command_line("check", *(cities or [question.city]), *words, "--save")

    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise forecast.InputError(question.worded(command))
    click.echo(printable(question.problem), err=True)
    for number, option in enumerate(question.options, 1):
        click.echo(printable(f"  {number}. {option.meaning}"), err=True)
    number = click.prompt(
        "Which is right?", 1, type=click.IntRange(1, len(question.options)), err=True
    )
    answers = question.options[number - 1].answers
    click.echo(f"To keep this answer, run:\n  {printable(command(answers))}\n", err=True)
    return asking(call, cities, options | {"columns": settled(answers)})


def check_out(out: str | None, no_report: bool) -> None:
    if out and no_report:
        raise click.UsageError("Give --out or --no-report, not both.")
    if out:  # before the work, which may be long
        from forecast.report.reports import check_destination

        check_destination(out)


def saved(run: Any, out: str | None, no_report: bool, save_budget: bool) -> dict[str, object]:
    """The budget is written first, since it may be refused."""
    budget = {"budget_file": ", ".join(map(str, forecast.write_budget(run)))} if save_budget else {}
    return {**budget, "report": None if no_report else forecast.write_report(run, out)}


def show(
    result: Any, notes: Iterable["forecast.Note"], currency: str = "", **files: object
) -> None:
    from forecast.report import as_json, terminal
    from forecast.report.pages.blocks import Text, blocks

    if isinstance(result, dict):
        sys.stdout.writelines(as_json.pieces(result | files))
        click.echo()
        return
    if remarks := [f"Note: {note.text}" for note in notes if not note.warning]:
        click.echo(terminal.render(map(Text, [*remarks, ""]), wrap=sys.stderr.isatty()), err=True)
    written = [
        f"{name.replace('_', ' ').capitalize()}: {path}" for name, path in files.items() if path
    ]
    shown = blocks(result)
    if written and shown and shown[-1] != Text(""):
        shown.append(Text(""))
    click.echo(terminal.render(blocks([shown, written]), currency, sys.stdout.isatty()).rstrip())
