"""XYZ files as simulation programs write them. ASE alone reads only those that keep to the letter."""

import io
import re
from collections.abc import Sequence

from ase import Atoms
from ase.data import atomic_numbers, chemical_symbols
from ase.io import read

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import quoted

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)
_CELL = re.compile(r'\b(?:Lattice|pbc)="[^"]*"')
_PLAIN = "Properties=species:S:1:pos:R:3"

Row = tuple[int, list[str]]
"""A line's number and its words."""


def symbol_in(label: str) -> str | None:
    """The element of a label such as "CU", "Cu1" or "O2-"."""
    letters = re.split(r"[-+_.:(0-9]", label)[0].capitalize()
    return letters if letters in atomic_numbers else None


def name_elements(atoms: Atoms, labels: Sequence[str], are_types: bool = False) -> None:
    """From symbols or atomic numbers. A simulation's types 1, 2, … name no element, and become the tags."""
    if not all(label.isdecimal() for label in labels):
        if unknown := [label for label in labels if not symbol_in(label)]:
            raise InputError(f"{quoted(unknown[:1])} is not the symbol of an element")
        atoms.symbols = list(map(symbol_in, labels))
        return
    numbers = list(map(int, labels))
    if are_types or not len(set(numbers)) + 1 < max(numbers) < len(chemical_symbols):
        atoms.set_tags(numbers)
        atoms.info["notes"].append(
            f"Took the labels {quoted(sorted(set(numbers)), 3)} for types of atom, not atomic numbers, so "
            "the elements are unknown. Write their symbols to name them."
        )
    else:
        atoms.numbers = numbers


def read_xyz(text: str) -> tuple[Atoms, bool]:
    """The first frame, and whether another follows."""
    first, comment, *lines = f"{text}\n".split("\n")
    rows = [(number, words) for number, line in enumerate(lines, 3) if (words := line.split())]
    frame, rest = rows[: int(first)], [words for _, words in rows[int(first) :]]
    if not int(first):
        raise InputError("it holds no atoms")
    if len(frame) < int(first):
        raise InputError("it has fewer atoms than its first line says")
    if rest and sum(map(_is_number, rest[0])) >= 3 and not rest[0][0].startswith("VEC"):
        raise InputError("it has more atoms than its first line says")
    if "Properties=" not in comment:  # free text can fail to parse as the settings of extended XYZ
        _check_plain(frame)
    header = comment if "Properties=" in comment else " ".join([*_CELL.findall(comment), _PLAIN])
    header = re.sub(r"(?<=[=:\"])species:[SI]:1", "label:S:1", header)  # which ASE leaves to us
    body = "\n".join(" ".join(words) for _, words in frame)
    [atoms] = read(io.StringIO(f"{first}\n{header}\n{body}\n"), index=slice(1), format="extxyz")
    atoms.info["notes"] = []
    if "label" in atoms.arrays and not atoms.numbers.any():
        is_lammps = comment.strip().startswith("Atoms. Timestep")
        name_elements(atoms, list(atoms.arrays["label"]), are_types=is_lammps)
    return atoms, any(len(words) == 1 and words[0].isdecimal() for words in rest[:-1])


def _is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def _check_plain(frame: Sequence[Row]) -> None:
    for number, words in frame:
        if len(words) < 4 or not all(map(_is_number, words[1:4])):
            raise InputError(
                f"line {number}, {quoted([' '.join(words)])}, is not an element and its x, y and z"
            )
    is_second_a_label = all(len(words) > 4 and words[1].isdecimal() and int(words[1]) for _, words in frame)
    if is_second_a_label and not all(words[2].lstrip("-").isdecimal() for _, words in frame):
        raise InputError("its second column holds types or nuclear charges, where x belongs. Remove it")
