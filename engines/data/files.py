"""Where a result may go, and writing it whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from interplay.engines.core.errors import InputError

PathLike = str | os.PathLike[str]

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
LENGTH_UNITS = {"mm": 4, "cm": 5, "m": 6, "in": 1, "ft": 2}
"""Of drawings, with their codes in DXF."""


def require_suffix(name: PathLike, suffixes: Collection[str]) -> str:
    """The name's suffix, in lower case, which must be one of these. No suffix means the first."""
    if (suffix := Path(name).suffix.lower() or next(iter(suffixes))) not in suffixes:
        raise InputError(f"{Path(name).name} must end in one of {', '.join(suffixes)}.")
    return suffix


def check_output(path: PathLike, *inputs: PathLike) -> None:
    """Refuse a path that cannot be written or that is one of the inputs. Call it before a long run."""
    target = _resolve(path)
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if target.exists() and any(
        source.exists() and target.samefile(source) for source in map(_resolve, inputs)
    ):
        raise InputError(f"{path} is the input file and would be overwritten. Choose another name.")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise InputError(f"Cannot write {path}: it or its folder is read-only.")


def _resolve(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()  # as the readers do


def write_file(path: PathLike, data: bytes, *inputs: PathLike) -> None:
    """Put `data` at `path` in one step, unless that is one of the inputs."""
    check_output(path, *inputs)
    target = _resolve(path)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
