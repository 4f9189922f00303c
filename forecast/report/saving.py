"""Files are written whole or not at all, and never over anything of the user's."""

import errno
import glob
import hashlib
import io
import os
import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from forecast.records.basics import InputError

STALE = 0.5  # seconds without a write; a file that another run is saving is newer


def save(path: Path, content: bytes, may_replace: Callable[[Path], bool], refusal: str) -> None:
    refuse_if_kept(path, may_replace, refusal)
    prefix = f".{path.name[:100]}."
    partial = path.with_name(f"{prefix}{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_stale(path.parent, prefix)
        try:
            partial.touch(0o600 if path.exists() else 0o666)
            partial.write_bytes(content)
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        remedy = "If it is open in Excel, close it; otherwise choose another place."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Free some space, or choose another place."
        raise InputError(f"{path} cannot be written: {error.strerror}. {remedy}") from None


def _clear_stale(folder: Path, prefix: str) -> None:
    """A run that was killed leaves its temporary file behind."""
    for file in folder.glob(f"{glob.escape(prefix)}*.tmp"):
        with suppress(OSError):
            if file.name[len(prefix) : -4].isdigit() and time.time() - file.stat().st_mtime > STALE:
                file.unlink()


def refuse_if_kept(path: Path, may_replace: Callable[[Path], bool], refusal: str) -> None:
    if not os.path.lexists(path):
        return
    # Excel shortens a long name in its lock's, and LibreOffice has a lock of its own.
    for name in (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#"):
        if os.path.lexists(lock := path.with_name(name)):
            raise InputError(
                f"{path} is open in Excel or LibreOffice. Close it and run this again. "
                f"If it is not open, delete {lock}."
            )
    try:
        allowed = path.is_file() and may_replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. If it is open in Excel, close it."
        ) from None
    if not allowed:
        raise InputError(f"{path} {refusal}")


def sealed(workbook: bytes) -> bytes:
    """Stamp a workbook with its own fingerprint. Saving it from any program breaks the seal."""
    content = io.BytesIO(workbook)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _fingerprint(archive)
    return content.getvalue()


def sealed_page(page: str) -> bytes:
    content = page.encode()
    return content + f"\n<!-- {hashlib.sha256(content).hexdigest()} -->\n".encode()


def stamp(path: Path) -> None:
    """A CSV file has no room for a seal, so it goes in the microseconds of the file's time."""
    when = (path.stat().st_mtime_ns // 10**9 - 1) * 10**9 + _microseconds(path) * 1000
    os.utime(path, ns=(when, when))


def is_stamped(path: Path) -> bool:
    return path.stat().st_mtime_ns % 10**9 // 1000 == _microseconds(path)


def _microseconds(path: Path) -> int:
    return zlib.crc32(path.read_bytes()) % 999_999 + 1


def is_untouched(path: Path) -> bool:
    if path.suffix.lower() == ".html":
        content = path.read_bytes()
        return content == sealed_page(content.rpartition(b"\n<!-- ")[0].decode(errors="replace"))
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _fingerprint(archive)
    except zipfile.BadZipFile:
        return False


def _fingerprint(archive: zipfile.ZipFile) -> bytes:
    parts = repr([(member.filename, member.CRC) for member in archive.infolist()])
    return hashlib.sha256(parts.encode()).hexdigest().encode()


def default_report(words: Sequence[str]) -> Path:
    """reports/NAME.xlsx; or NAME-2.xlsx and so on, where someone has edited that one."""
    name = re.sub(r'[\s<>:"/\\|?*\x00-\x1f\x7f-\x9f-]+', "-", "-".join(words).lower())
    name = name.strip(".-")[:70]
    paths = (Path("reports", f"{name}-{n}.xlsx" if n > 1 else f"{name}.xlsx") for n in count(1))
    return next(path for path in paths if not path.is_file() or is_untouched(path))
