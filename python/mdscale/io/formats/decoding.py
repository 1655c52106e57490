"""A text file's content as UTF-8."""

from codecs import BOM_UTF8
from mmap import ACCESS_READ, mmap
from pathlib import Path

import numpy as np
import pyarrow as pa

from mdscale.errors import InputError
from mdscale.io.formats.limits import MAX_FILE_BYTES, check_size
from mdscale.io.options import flag

Content = bytes | mmap
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "mac-roman", "cp932", "cp949", "gb18030"]
_ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254"]
# The detector knows prose, and tables of numbers mislead it.
_BLANK_NUMBERS = bytes.maketrans(b"0123456789.,;\t", b" " * 14)
_DETECTED_BYTES = 200_000
_WORTH_MAPPING = 1 << 22


def _content(path: Path) -> Content:
    with path.open("rb") as file:
        if path.stat().st_size > _WORTH_MAPPING:
            return mmap(file.fileno(), 0, access=ACCESS_READ)
        # A pipe has no size to ask for, so the limit is applied to what it gives.
        data = bytearray()
        while piece := file.read(_WORTH_MAPPING):
            data += piece
            check_size(len(data), MAX_FILE_BYTES, f"'{path}'")
    return bytes(data)


def read_utf8(path: Path, encoding: str | None) -> tuple[Content, tuple[str, ...]]:
    data = _content(path)
    notes: tuple[str, ...] = ()
    if encoding is None and not _is_utf8(data):
        encoding = _detected(path, data)
        notes = ("The text was read as cp1252 (Western European).",) * (encoding == "cp1252")
    if encoding is not None:
        try:
            data = str(data, encoding).encode()
        except (ValueError, LookupError) as error:
            raise InputError(
                f"'{path}' cannot be read as {encoding} text ({error}). Name its encoding with "
                f"{flag('encoding')}."
            ) from error
    if data.find(b"\0") >= 0:
        raise _not_text(path)
    return data[3:] if data[:3] == BOM_UTF8 else data, notes


def _is_utf8(data: Content) -> bool:
    """Arrow checks the bytes where they lie. Decoding them would copy the file."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _detected(path: Path, data: Content) -> str:
    import chardet

    start = max(0, int(np.argmax(np.frombuffer(data, np.uint8) > 127)) - 1000)
    sample = data[start : start + _DETECTED_BYTES].translate(_BLANK_NUMBERS)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise _not_text(path)
    if encoding.lower().startswith("utf"):
        return encoding
    # A few names among numbers are too little to tell a rarer code page by.
    if sample.decode(encoding, "replace") != sample.decode("cp1252", "replace"):
        raise InputError(
            f"'{path}' is not UTF-8, and its letters could be read in several ways. Save it as "
            f"UTF-8, or give {flag('encoding')}: cp1252 for Western European text, or perhaps "
            f"{encoding}."
        )
    return "cp1252"


def _not_text(path: Path) -> InputError:
    return InputError(
        f"'{path}' is a binary file, not text. A workbook or an SPSS, Stata or Parquet file needs "
        f"its usual ending, such as .xlsx or .sav; UTF-16 text may need {flag('encoding')}."
    )
