"""A fitted model as a file: NumPy's .npz, with one entry of JSON that says how its arrays fit together.

Only the classes in `_PARTS` are built from it, and each merely holds data. Their names and fields are the
format: a change to one needs a new version, and a migration.
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data.columns.encoder import TableEncoder
from interplay.engines.data.columns.kinds import CategoryColumn, DateColumn, NumberColumn, TextColumn
from interplay.engines.data.files import PathLike
from interplay.engines.data.limits import require_unpacked_size
from interplay.engines.svm.solvers.kernels import Expansion, Kernel
from interplay.engines.svm.tables.features import Reader, Scaling
from interplay.engines.svm.tables.learners import Forest, Logistic, Machine
from interplay.engines.svm.tables.pool import Pool
from interplay.engines.svm.tables.weighing import Evidence

_FORMAT, _VERSION = "interplay model", 1
_READING = (Reader, Scaling, TableEncoder, NumberColumn, CategoryColumn, DateColumn, TextColumn)
_PARTS = {
    part.__name__: part for part in (*_READING, Pool, Logistic, Forest, Machine, Expansion, Kernel, Evidence)
}


def _flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """As JSON, in which a container is a list that begins with its kind."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays.append(value)
        return ["array", len(arrays) - 1]
    if type(value) in _PARTS.values():
        kind, items = type(value).__name__, [*vars(value).items()]
    elif sparse.issparse(value):
        kind, items = "sparse", [(csr := value.tocsr()).data, csr.indices, csr.indptr, csr.shape]
    elif isinstance(value, dict):
        kind, items = "dict", [*value.items()]
    elif isinstance(value, list | set | tuple | np.ndarray):
        kind, items = {tuple: "tuple", np.ndarray: "objects"}.get(type(value), "list"), [*value]
    else:
        value = value.item() if isinstance(value, np.generic) else value
        # Names and categories of other types, such as dates, are matched by their text.
        return value if isinstance(value, str | int | float | None) else str(value)
    return [kind, *(_flatten(item, arrays) for item in items)]


def _build(value: Any, arrays: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, items = value[0], [_build(item, arrays) for item in value[1:]]
    if kind == "array":
        return arrays[f"arr_{items[0]}"]
    if kind == "objects":
        return np.array(items, object)
    if kind == "sparse":
        matrix = sparse.csr_array(tuple(items[:3]), items[3])
        matrix.check_format(full_check=True)  # SciPy's products trust the indices
        return matrix
    if kind in _PARTS:
        part = object.__new__(_PARTS[kind])
        vars(part).update(items)
        return part
    return {"dict": dict, "list": list, "tuple": tuple}[kind](items)


def is_model(data: bytes) -> bool:
    """Whether a file looks like one of ours, and not like a workbook or a zipped table."""
    return data.startswith(b"PK") and data[30:40] == b"header.npy"


def pack(content: Any) -> bytes:
    arrays: list[np.ndarray] = []
    header = json.dumps({"format": _FORMAT, "version": _VERSION, "content": _flatten(content, arrays)})
    np.savez_compressed(file := io.BytesIO(), *arrays, header=np.frombuffer(header.encode(), np.uint8))
    return file.getvalue()


@contextmanager
def unpacking(source: PathLike | bytes) -> Iterator[Any]:
    """The content of a file. Whatever goes wrong in using it is blamed on the file."""
    name = "The file" if isinstance(source, bytes) else str(source)
    try:
        data = source if isinstance(source, bytes) else Path(source).expanduser().read_bytes()
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            require_unpacked_size(sum(entry.file_size for entry in archive.zip.infolist()))
            arrays = dict(archive)
        header = json.loads(arrays["header"].tobytes())
        if (header["format"], header["version"]) != (_FORMAT, _VERSION):
            raise InputError(
                f"{name} has version {header['version']} of the model format, and this Interplay reads "
                f"version {_VERSION}. Upgrade Interplay."
            )
        yield _build(header["content"], arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except Exception as error:  # zipfile, zlib, json and NumPy each have their own
        raise InputError(f"{name} is not a model that Interplay saved, or it is damaged.") from error
