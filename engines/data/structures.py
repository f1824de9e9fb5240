"""Atomic structures to and from files, through ASE. `ase.io` is slow to import, and so is imported late."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator
from ase.formula import Formula

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.files import PathLike, write_file

FORMATS = {
    ".xyz": "extxyz",
    ".extxyz": "extxyz",
    ".pdb": "proteindatabank",
    ".gen": "gen",
    ".json": "json",
}
"""By suffix: ASE's text formats that need no periodic cell. `ase.io.read` and `write` know many more."""


def atoms_of_formula(formula: str, max_atoms: int) -> Atoms:
    try:
        parsed = Formula(formula, strict=True)
    except ValueError as error:
        raise InputError(f'{formula!r} is not a chemical formula such as "Cu13".') from error
    if len(parsed) > max_atoms:
        raise InputError(f"{formula} has more than {max_atoms:,} atoms.")
    return Atoms(list(parsed))


def make_atoms(positions: Floats, symbols: str | Sequence[str], energy: float) -> Atoms:
    """ASE's `Atoms`, of one element or of one for each atom, that knows its energy."""
    try:
        atoms = Atoms([symbols] * len(positions) if isinstance(symbols, str) else symbols, positions)
    except KeyError as error:
        raise InputError(f"{error} is not the symbol of an element.") from error
    atoms.calc = SinglePointCalculator(atoms, energy=energy)
    return atoms


def structure_format(name: PathLike) -> str:
    if (suffix := Path(name).suffix.lower()) not in FORMATS:
        raise InputError(f"{Path(name).name} must end in one of {', '.join(FORMATS)}.")
    return FORMATS[suffix]


def parse_structure(data: bytes, name: str) -> Atoms:
    """The first structure in a file's bytes, or three bare columns of coordinates. Any cell is dropped."""
    from ase.io import read

    text = data.decode("utf-8-sig", errors="replace").strip() + "\n"
    if text.isspace():
        raise InputError(f"{name} is empty.")
    first_line = text[: text.index("\n")].split()
    bare = len(first_line) == 3 and FORMATS.get(Path(name).suffix.lower(), "extxyz") == "extxyz"
    file_format = None if bare else structure_format(name)
    try:
        if bare:
            return Atoms(positions=np.loadtxt(io.StringIO(text), ndmin=2))
        # ASE would go on reading for as long as the count says.
        if file_format == "extxyz" and int(first_line[0]) + 2 > text.count("\n"):
            raise ValueError("it has fewer atoms than its first line says")
        [atoms] = read(io.StringIO(text, newline=None), index=slice(1), format=file_format)
    except Exception as error:  # each of ASE's readers fails in its own way
        raise InputError(f"Cannot read a structure from {name}: {str(error) or 'it holds none'}.") from error
    return Atoms(atoms.numbers, atoms.positions)


def read_structure(path: PathLike) -> Atoms:
    try:
        return parse_structure(Path(path).read_bytes(), Path(path).name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def structure_bytes(atoms: Any, name: PathLike) -> bytes:
    """`Atoms`, or for XYZ and PDB a list of them, in the format that the name's suffix stands for."""
    from ase.io import write

    text = io.StringIO()
    write(text, atoms, format=structure_format(name))
    return text.getvalue().encode()


def write_structure(path: PathLike, atoms: Any) -> None:
    write_file(path, structure_bytes(atoms, path))
