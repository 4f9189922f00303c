"""Files, archives, workbooks and data frames become sheets."""

import gzip
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from os.path import realpath
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
import pyarrow as pa

from forecast import progress
from forecast.names import listed
from forecast.read import limits
from forecast.read.files.delimited import Opener, Opening, encoding_of
from forecast.read.files.sheet import ERROR, HEAD, SPACE, Chunks, Sheet, encode
from forecast.read.files.xlsx import Prepared, prepared
from forecast.records.basics import REPORT_MARK, InputError, Note

TEXT = {".csv", ".tsv", ".tab", ".txt"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".html", ".htm"}
PARQUET = {".parquet", ".pq"}
READABLE = TEXT | WORKBOOKS | PARQUET | {".zip", ".gz"}
EXPORT_AGAIN = "Export it again, as CSV if you can, and without a password."


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or name.lower() in {"thumbs.db", "desktop.ini"}


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = (child for child in sorted(path.iterdir()) if not is_hidden(child.name))
    return [file for child in inside if not _loops(child) for file in files_in(child)]


def _loops(path: Path) -> bool:
    return path.is_symlink() and Path(realpath(path.parent)).is_relative_to(realpath(path))


def sheets_of(
    path: Path, address: str, notes: list[Note] | None = None, texts: Opening | None = None
) -> list[Sheet]:
    """The file's sheets that have anything in them. What is passed over goes into the notes."""
    found = list(_sheets(address, path.name, lambda: path.open("rb"), 0, texts or Opening()))
    for sheet in (sheet for sheet in found if isinstance(sheet, Sheet)):
        if len(sheet.head) >= HEAD and not any(map(any, sheet.head)) and not sheet.typed:
            raise InputError(
                f"{sheet.address}: no header was found in the first {HEAD} rows. Delete the rows "
                "above it."
            )
    if notes is not None:
        notes += [note for note in found if isinstance(note, Note)]
    return [sheet for sheet in found if isinstance(sheet, Sheet) and any(map(any, sheet.head))]


@contextmanager
def readable(address: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError:
        raise InputError(
            f"{address} is packed in a way that cannot be unpacked here. Unzip it first."
        ) from None
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or locked"
        raise InputError(f"{address} cannot be read: {cause}. {EXPORT_AGAIN}") from None
    except pa.ArrowException:
        raise InputError(f"{address} cannot be read: it is damaged. {EXPORT_AGAIN}") from None


def _sheets(
    address: str, name: str, opener: Opener, depth: int, texts: Opening
) -> Iterator[Sheet | Note]:
    stem, suffix = PurePath(name).stem, PurePath(name).suffix.lower()
    limits.refuse_over(depth, 3, "archives within one another", address, "Unpack it.")
    if suffix not in READABLE:
        if suffix != ".md":
            yield Note(f"{address} was not applied: it is not a CSV, Excel or Parquet file.")
        return
    with readable(address):
        with opener() as file:
            start = file.read(512)
        if suffix == ".gz":
            stem = stem if PurePath(stem).suffix else f"{stem}.csv"
            yield from _sheets(address, stem, partial(_gunzip, opener), depth + 1, texts)
        elif suffix == ".zip":
            yield from _zipped(address, _whole(opener, address), depth, texts)
        elif suffix in PARQUET:
            yield _parquet(address, stem, opener)
        elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            yield from _workbook(address, stem, _whole(opener, address))
        elif suffix in WORKBOOKS and start.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t\0")[:1] == b"<":
            encoding = texts.encoding or encoding_of(opener, address)
            page = _whole(opener, address).decode(encoding, "replace")
            page = re.sub(r"^\W*<\?xml[^>]*>", "", page)
            is_xml = "urn:schemas-microsoft-com:office:spreadsheet" in page and "<Workbook" in page
            yield from (_xml_workbook if is_xml else _web_page)(address, stem, page)
        elif suffix in WORKBOOKS - {".xls"}:  # tills give the name .xls to plain text too
            raise InputError(f"{address} is not a workbook, or is damaged. {EXPORT_AGAIN}")
        else:
            yield texts.sheet(address, stem, opener)


@contextmanager
def _gunzip(opener: Opener) -> Iterator[Any]:
    with opener() as file, gzip.open(file) as unpacked:
        yield unpacked


def _whole(opener: Opener, address: str) -> bytes:
    content = io.BytesIO()
    with opener() as file:
        while content.write(file.read(1 << 24)):
            limits.refuse_over(content.tell(), limits.WORKBOOK_BYTES, "bytes", address, "Use CSV.")
    return content.getvalue()


def _zipped(address: str, content: bytes, depth: int, texts: Opening) -> Iterator[Sheet | Note]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    limits.refuse_over(len(members), limits.FILES, "files", address, "Split it.")
    size = sum(member.file_size for member in members)
    limits.refuse_over(size, limits.TEXT_BYTES, "bytes unpacked", address, "Split it.")
    for member in members:
        path = PurePath(member.filename)
        if not member.is_dir() and not any(map(is_hidden, path.parts)):
            opener = partial(archive.open, member)
            yield from _sheets(f"{address}/{member.filename}", path.name, opener, depth + 1, texts)


def _parquet(address: str, name: str, opener: Opener) -> Sheet:
    import pyarrow.parquet

    with opener() as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        limits.refuse_over(parquet.metadata.num_rows, limits.ROWS, "rows", address, "Split it.")
        headers = parquet.schema_arrow.names
        first = next(parquet.iter_batches(HEAD), None)

    def load(header: int, wanted: Sequence[int] | None) -> dict[int, Chunks]:
        columns = range(len(headers)) if wanted is None else wanted
        loaded: dict[int, Chunks] = {column: [] for column in columns}
        with opener() as file:
            parquet = pyarrow.parquet.ParquetFile(file)
            for batch in parquet.iter_batches(1 << 18, columns=[headers[c] for c in columns]):
                for column in columns:
                    loaded[column].append(encode(_plain(batch[headers[column]])))
                progress.doing(f"Reading {address}")
        return loaded

    return Sheet(address, (name,), [headers, *_head(first.columns if first else [])], load, True)


def _workbook(address: str, name: str, content: bytes) -> Iterator[Sheet | Note]:
    import fastexcel

    ready = prepared(address, content) if content.startswith(b"PK") else Prepared(content)
    if ready.is_report:
        yield Note(f"{address} was not applied: it is one of forecast's own reports.")
        return
    if ready.strays:
        yield Note(f"{address}: cells far from the table were left out ({listed(ready.strays)}).")
    progress.doing(f"Reading {address}")
    try:
        book = fastexcel.read_excel(ready.content)
        for title in book.sheet_names:
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            cells, errors = sheet.to_arrow_with_errors()
            columns = list(cells.columns)
            broken = defaultdict(set)
            for error in errors.errors if errors else ():
                broken[error.offset_position[1]].add(error.offset_position[0])
            for column, rows in broken.items():  # #REF! and the like would pass for blanks
                mask = [row in rows for row in range(len(cells))]
                columns[column] = pa.compute.if_else(mask, ERROR, columns[column])
            where = f'{address}, sheet "{title}"' if len(book.sheet_names) > 1 else address
            hidden = sheet.visible != "visible"
            found = grid_sheet(where, (title, name), columns)
            yield replace(found, hidden=hidden, currency=ready.currency)
    except fastexcel.FastExcelError:
        raise InputError(f"{address} cannot be read as a workbook. {EXPORT_AGAIN}") from None


def _xml_workbook(address: str, name: str, page: str) -> Iterator[Sheet]:
    """Excel 2003's format, which some tills name .xls."""
    from lxml import etree

    mark = "{urn:schemas-microsoft-com:office:spreadsheet}"
    root = etree.fromstring(page, etree.XMLParser(resolve_entities=False, recover=True))
    for sheet in root.iter(f"{mark}Worksheet"):
        rows = []
        for row in sheet.iter(f"{mark}Row"):
            cells: list[str] = []
            for cell in row.iter(f"{mark}Cell"):
                at = min(int(cell.get(f"{mark}Index", 0)), limits.COLUMNS + 1)
                cells += [*[""] * (at - 1 - len(cells)), "".join(cell.itertext()).strip()]
            rows.append(cells)
        columns = [pa.array(column, pa.string()) for column in zip_longest(*rows, fillvalue="")]
        title = sheet.get(f"{mark}Name", "")
        yield grid_sheet(f'{address}, sheet "{title}"', (title, name), columns)


def _web_page(address: str, name: str, text: str) -> Iterator[Sheet]:
    if REPORT_MARK in text[:1000]:
        return
    page = io.StringIO(text)
    as_text: dict[int, type] = defaultdict(lambda: str)
    try:
        frames = pd.read_html(
            page, flavor="lxml", thousands="", converters=as_text, keep_default_na=False
        )
    except (ValueError, SyntaxError):
        raise InputError(f"{address} is a web page with no table in it. {EXPORT_AGAIN}") from None
    for number, frame in enumerate(frames, 1):
        where = f"{address}, table {number}" if len(frames) > 1 else address
        columns = []
        for titles, cells in frame.items():
            above = titles if isinstance(titles, tuple) else [titles]
            top = [re.sub(r"^Unnamed: .*", "", own) for own in above if isinstance(own, str)]
            columns.append(pa.array([*top, *cells], pa.string(), from_pandas=True))
        yield replace(grid_sheet(where, (name,), columns), typed=False)


def frame_sheet(frame: pd.DataFrame, name: str) -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        _plain(pa.array(cells.astype("string") if cells.dtype == object else cells))
        for _, cells in frame.items()
    ]
    sheet = grid_sheet(f'data frame "{name}"', (name,), columns, header_apart=True)
    return replace(sheet, head=[[str(header) for header in frame.columns], *sheet.head])


def grid_sheet(
    address: str, names: tuple[str, ...], columns: list[pa.Array], header_apart: bool = False
) -> Sheet:
    def load(header: int, wanted: Sequence[int] | None) -> dict[int, Chunks]:
        top = max(header if header_apart else header + 1, 0)
        chosen = range(len(columns)) if wanted is None else wanted
        return {column: [encode(columns[column][top:])] for column in chosen}

    return Sheet(address, names, _head(columns), load, typed=True)


def _plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    if pa.types.is_dictionary(cells.type):
        return cells.dictionary_decode()
    no_text = pa.types.is_nested(cells.type) or pa.types.is_null(cells.type)
    return pa.nulls(len(cells), pa.string()) if no_text else cells


def _head(columns: Sequence[pa.Array]) -> list[list[str]]:
    texts = (_plain(column[:HEAD]).to_pylist() for column in columns)
    return [
        ["" if cell is None else str(cell).strip(SPACE) for cell in row]
        for row in zip(*texts, strict=True)
    ]
