"""From a path, a file or an upload to bytes, and from bytes to text."""

import gzip
import io
import os
from pathlib import Path
from typing import IO, Any

from interplay.engines.core.errors import InputError
from interplay.engines.data.limits import MAX_UNPACKED_BYTES, require_unpacked_size

Source = str | os.PathLike[str] | bytes | IO[Any]

# A table has too few words to tell other code pages apart: with them, "Größe" is taken for Chinese.
_GUESSED_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_bytes(source: Source) -> bytes:
    """The content, unpacked if it is gzipped."""
    if isinstance(source, str | os.PathLike):
        try:
            source = Path(source).expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    data = source if isinstance(source, bytes) else source.read()
    if isinstance(data, str):
        return data.encode()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.open(io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)  # noqa: SIM115
        require_unpacked_size(len(data))
    return data


def guess_encoding(data: bytes) -> str:
    import chardet  # slow to import

    examined = 100_000 if data.isascii() else len(data)  # one accent on the last line decides
    encoding = chardet.detect(data, max_bytes=examined, include_encodings=_GUESSED_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("The file is not text, nor of any other format that can be read.")
    return encoding


def decode(data: bytes, encoding: str) -> str:
    """The text, with Unix line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff").replace("\0", "")
    except LookupError as error:
        raise InputError(f"There is no encoding “{encoding}”. Examples are utf-8 and cp1251.") from error
    except UnicodeError as error:
        raise InputError(
            f"The file is not {encoding} text. Name its encoding, or save it as UTF-8."
        ) from error
