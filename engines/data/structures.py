"""Atomic structures to and from files, through ASE. Libraries are imported late, being slow to load."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, is_number, quoted
from interplay.engines.data.files import TABLE_FORMATS, PathLike, require_suffix, write_file
from interplay.engines.data.sources import decode, guess_encoding, read_bytes

if TYPE_CHECKING:
    from ase import Atoms

    from interplay.engines.core.arrays import Floats

FORMATS = {
    ".xyz": "extxyz",
    ".extxyz": "extxyz",
    ".pdb": "proteindatabank",
    ".gen": "gen",
    ".json": "json",
}
"""By suffix: ASE's text formats that need no periodic cell. `ase.io.read` and `write` know many more."""


def atoms_of_formula(formula: str, max_atoms: int) -> "Atoms":
    from ase import Atoms
    from ase.formula import Formula

    try:
        parsed = Formula(formula, strict=True)
    except ValueError as error:
        raise InputError(f'{formula!r} is not a chemical formula such as "Cu13".') from error
    if len(parsed) > max_atoms:
        raise InputError(f"{formula} has more than {max_atoms:,} atoms.")
    return Atoms(list(parsed))


def make_atoms(positions: "Floats", symbols: str | Sequence[str], energy: float) -> "Atoms":
    """ASE's `Atoms`, of one element or of one for each atom, that knows its energy."""
    from ase import Atoms
    from ase.calculators.singlepoint import SinglePointCalculator

    try:
        atoms = Atoms([symbols] * len(positions) if isinstance(symbols, str) else symbols, positions)
    except KeyError as error:
        raise InputError(f"{error} is not the symbol of an element.") from error
    atoms.calc = SinglePointCalculator(atoms, energy=energy)
    return atoms


def read_structure(path: PathLike) -> "Atoms":
    return parse_structure(read_bytes(path), Path(path).name)


def parse_structure(data: bytes, name: str) -> "Atoms":
    """The first structure in a file's bytes, or the atoms in a table of coordinates. Any cell is dropped."""
    from ase import Atoms

    if not data.strip():
        raise InputError(f"{name} is empty.")
    file_format = FORMATS.get(require_suffix(name, [*FORMATS, *TABLE_FORMATS, ".dat"]))
    try:
        text = decode(data, guess_encoding(data)).strip() if file_format else ""
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # as copied from a web page
        is_table = file_format is None or (file_format == "extxyz" and not re.match(r"[0-9]+\s*\n", text))
        atoms = _read_coordinates(data) if is_table else _read_with_ase(text, file_format)
        if not atoms:
            raise ValueError("it holds no atoms")
    except Exception as error:  # each of ASE's readers fails in its own way
        cause = str(error).rstrip(".") or "it holds none"
        raise InputError(f"Cannot read a structure from {name}: {cause}.") from error
    return Atoms(atoms.numbers, atoms.positions)


def _read_with_ase(text: str, file_format: str | None) -> "Atoms":
    from ase.io import read

    if file_format == "extxyz":
        count, comment, *lines = f"{text}\n".split("\n")
        rows = list(filter(str.strip, lines))
        # ASE would go on reading for as long as the count says, and stop there though more atoms follow.
        if len(rows) < int(count):
            raise ValueError("it has fewer atoms than its first line says")
        if any(
            len(row.split()) == len(rows[0].split()) and is_number(row.split()[-1])
            for row in rows[int(count) :][:1]
        ):
            raise ValueError("it has more atoms than its first line says")
        # Free text can fail to parse as the settings of extended XYZ.
        text = "\n".join([count, comment if "Properties=" in comment else "", *rows[: int(count)]])
    [atoms] = read(io.StringIO(text + "\n"), index=slice(1), format=file_format)
    return atoms


def _read_coordinates(data: bytes) -> "Atoms":
    """The columns x, y and z, or the only three of numbers; and the elements, if a column names them."""
    from ase import Atoms
    from ase.data import chemical_symbols

    from interplay.engines.data.reading import read_table

    table = read_table(data).rename(columns=fold)
    positions = table[[*"xyz"]] if {*"xyz"} <= {*table} else table.select_dtypes("number")
    if positions.shape[1] != 3:
        raise ValueError(
            f"it has {positions.shape[1]} columns of numbers. Keep three, or name them x, y and z"
        )
    if len(gaps := table.index[positions.isna().any(axis=1)]):
        raise ValueError(f"atom {gaps[0] + 1} lacks a coordinate")
    words = (column.str.capitalize() for _, column in table.select_dtypes("str").items())
    symbols = next((list(column) for column in words if column.isin(chemical_symbols).mean() > 0.5), None)
    if unknown := set(symbols or ()) - set(chemical_symbols):
        raise ValueError(f"{quoted(unknown, 1)} is not the symbol of an element")
    return Atoms(symbols, positions.to_numpy(float))


def structure_bytes(atoms: Any, name: PathLike) -> bytes:
    """`Atoms`, or for XYZ and PDB a list of them, in the format that the name's suffix stands for."""
    from ase.io import write

    text = io.StringIO()
    write(text, atoms, format=FORMATS[require_suffix(name, FORMATS)])
    return text.getvalue().encode()


def write_structure(path: PathLike, atoms: Any) -> None:
    write_file(path, structure_bytes(atoms, path))
