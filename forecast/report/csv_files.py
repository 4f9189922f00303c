"""The small CSV files that `check` saves."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from forecast.names import printable
from forecast.records.basics import InputError
from forecast.records.city import City
from forecast.report.saving import is_stamped, save, stamp


def write_left_out(city: City, path: str | Path) -> Path:
    """Save the rows that were left out, each with its file, row and reason."""
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"{path}: left-out rows are saved as CSV, so end the name with .csv.")
    rows = city.account.left_out
    _write(Path(path), list(rows.columns), rows.to_numpy(), is_sealed=True)
    stamp(Path(path))
    return Path(path)


def write_columns(city: City) -> Path:
    """Save what was said about the city's columns beside its files, where later runs find it."""
    if not city.files.columns_file or not city.files.overrides:
        raise InputError(
            "There is nothing to save. Give --column, --dates or --decimal, for a file of your own."
        )
    return _write(city.files.columns_file, ["role", "header"], city.files.overrides)


def _inert(value: object) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = printable(str(value))
    return f"'{text}" if re.match(r"\s*([=@]|[-+](?![\d.,]+$))", text) else text


def _write(
    path: Path, header: Sequence[str], rows: Iterable[Iterable[object]], is_sealed: bool = False
) -> Path:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_inert, row) for row in rows)])
    first_line, content = ",".join(header).encode(), text.getvalue().encode("utf-8-sig")

    def is_ours(old: Path) -> bool:
        if is_sealed:
            return is_stamped(old) or old.read_bytes() == content
        with old.open("rb") as file:
            return file.readline(200).removeprefix(b"\xef\xbb\xbf").strip() == first_line

    refusal = (
        "already exists and was edited or holds something else, so it was not replaced. Choose "
        "another name."
    )
    save(path, content, is_ours, refusal)
    return path
