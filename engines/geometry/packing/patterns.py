"""The best honeycomb, grid and mix of rows in a container: what a search has to beat.

Lengths are in pitches. Each row is cut exactly with the outline of the centres, and the best shift along the
rows is found exactly, so only the turn and the shift across the rows are tried in steps.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.geometry.packing.containers import Container
from interplay.engines.geometry.packing.starts import ROW_HEIGHT, as_plane, as_points

_PLAY = 1e-9  # the outline is this much too roomy, so that an exact fit is not lost to rounding
_HEIGHT = ROW_HEIGHT + 1e-11  # so that rounding makes no two rows overlap
_N_SIDES = 6
_MOST_SQUARE_STEPS = 24
_N_CHECKED = 8


class _Layout(NamedTuple):
    """Rows along the direction `turn`, each at its height, with sites at its shift plus whole numbers."""

    n_sites: int
    turn: complex
    heights: Floats
    shifts: Floats


def best_patterns(container: Container, pitch: float, clearance: float) -> dict[str, Floats]:
    """The centres of each pattern, `pitch` apart and `clearance` from the walls, up to rounding."""
    inset = container.inset(clearance - _PLAY * pitch)
    edges = as_plane((Container("outline", inset).edges - container.center) / pitch).reshape(-1, 2)
    along = np.ones(1, complex) if container.is_circle else np.sign(container.sides[:_N_SIDES])
    sides = np.array([*dict.fromkeys(np.r_[along, 1j * along].tolist())])
    # Small fillings are cheap, and in them one disc matters most.
    fineness = 4 if shapely.area(inset) < 1000 * pitch**2 else 2

    def turns(period: int) -> np.ndarray:
        degrees = np.arange(0, 0 if container.is_circle else period, 2 / fineness)
        return np.r_[sides, along[0] * np.exp(1j * np.radians(degrees))]

    def centers(layout: _Layout) -> Floats:
        sites = pitch * as_points(_sites(edges, layout)) + container.center
        sites = sites.round(14 - int(np.ceil(np.log10(np.abs(container.bounds).max()))))  # 20, not 19.99…9
        return sites[container.depth(sites) >= clearance - container.exactness]

    n_phases = 256 if container.is_circle else 12 * fineness
    honeycombs = [_lattice(edges, turn, _HEIGHT, 0.5, n_phases) for turn in turns(60)]
    exact_fits = [_lattice(edges, turn, ROW_HEIGHT, 0.5, n_phases) for turn in sides]
    return {
        "honeycomb": max(_best(honeycombs, centers), _best(exact_fits, centers), key=len),
        "grid": _best([_lattice(edges, turn, 1.0, 0.0, n_phases) for turn in turns(90)], centers),
        "mix of rows": _best([mix for turn in sides for mix in _mixes(edges, turn)], centers),
    }


def _best(layouts: list[_Layout], centers: Callable[[_Layout], Floats]) -> Floats:
    """A count can be too high, since the outline's arcs are chords. So sites are measured anew."""
    best: Floats = np.empty((0, 2))
    for layout in sorted(layouts, key=lambda layout: -layout.n_sites)[:_N_CHECKED]:
        if layout.n_sites > len(best):
            best = max(best, centers(layout), key=len)
    return best


def _ranges(firsts: Ints, counts: Ints) -> Ints:
    return np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)


def _spans(edges: np.ndarray, heights: Floats) -> tuple[Ints, Floats, Floats]:
    """Where level lines lie inside: the number of each span's line, and its left and its right end."""
    order = np.argsort(heights)
    low, high = np.searchsorted(heights[order], np.sort(edges.imag, axis=1).T)
    lines, (a, b) = order[_ranges(low, high - low)], np.repeat(edges, high - low, axis=0).T
    x = a.real + (heights[lines] - a.imag) * (b - a).real / (b - a).imag
    crossings = np.lexsort((x, lines))
    return lines[crossings[::2]], x[crossings[::2]], x[crossings[1::2]]


def _flush_heights(edges: np.ndarray) -> Floats:
    """Of rows that run along the longest level edges."""
    steps = edges[:, 1] - edges[:, 0]
    level = np.flatnonzero(abs(steps.imag) < _PLAY / 10)
    level = level[np.argsort(-abs(steps[level]))[:_N_SIDES]]
    return edges[level, 0].imag + _PLAY * np.sign(steps[level].real)


def _lattice(edges: np.ndarray, turn: complex, height: float, stagger: float, n_phases: int) -> _Layout:
    """The best shift of rows that are `height` apart, each `stagger` further along than the last."""
    edges = edges / turn
    phases = np.r_[_flush_heights(edges) % height, height * np.arange(n_phases) / n_phases]
    rows = np.arange(edges.imag.min() // height - 1, edges.imag.max() // height + 1)
    heights = np.add.outer(phases, height * rows)
    lines, lefts, rights = _spans(edges, heights.ravel())
    phase, row = np.divmod(lines, len(rows))
    # As the shift goes from 0 to 1, each span gains a site at its left end and loses one at its right.
    wholes, shifts = np.divmod(np.r_[lefts, rights] - np.tile(stagger * rows[row], 2), 1)
    changes, phase = np.repeat([1, -1], len(lines)), np.tile(phase, 2)
    at_zero = np.bincount(phase, -changes * wholes, len(phases))
    order = np.argsort(2 * phase + shifts)
    phase, shifts = phase[order], shifts[order]
    counts = at_zero[phase] + changes[order].cumsum()
    following = np.where(
        np.diff(phase, append=-1), shifts[np.searchsorted(phase, phase)] + 1, np.roll(shifts, -1)
    )
    if not len(counts):
        return _Layout(0, turn, np.empty(0), np.empty(0))
    best = np.argmax(np.where(following - shifts > _PLAY / 10, counts, 0))
    shift = (shifts[best] + following[best]) / 2
    return _Layout(int(counts[best]), turn, heights[phase[best]], shift + stagger * rows)


def _mixes(edges: np.ndarray, turn: complex) -> Iterator[_Layout]:
    """From the lowest level up, each row lies either in the hollows of the last or squarely on it.

    Dynamic programming finds the best sequence, for several shifts along the rows.
    """
    edges = edges / turn
    bottom, extent = edges.imag.min() + _PLAY, np.ptp(edges.imag)
    hollow, square = np.arange(extent // _HEIGHT + 1), np.arange(min(extent // 1, _MOST_SQUARE_STEPS) + 1)
    heights = bottom + np.add.outer(square, _HEIGHT * hollow)
    lines, lefts, rights = _spans(edges, heights.ravel())
    ends, uses = np.unique(np.r_[lefts + _PLAY, rights - _PLAY], return_counts=True)
    flush = ends[np.argsort(-uses)[:4]]
    for shift in np.r_[flush, flush + 0.5, np.arange(8) / 8]:
        shifts = shift + hollow / 2
        offsets = shifts[lines % len(hollow)]
        sites = np.floor(rights - offsets) - np.ceil(lefts - offsets) + 1
        counts = np.bincount(lines, sites, heights.size).reshape(heights.shape)
        totals = counts.cumsum(axis=1)
        for j in range(1, len(square)):
            totals[j] += np.maximum.accumulate(totals[j - 1] - totals[j] + counts[j])
        j, i = divmod(int(totals.argmax()), len(hollow))
        path = [(j, i)]
        while i or j:
            j, i = (j - 1, i) if not i or (j and totals[j - 1, i] > totals[j, i - 1]) else (j, i - 1)
            path.append((j, i))
        js, hollows = np.transpose(path[::-1])
        yield _Layout(int(totals.max()), turn, heights[js, hollows], shifts[hollows])


def _sites(edges: np.ndarray, layout: _Layout) -> np.ndarray:
    rows, lefts, rights = _spans(edges / layout.turn, layout.heights)
    firsts, lasts = np.ceil(lefts - layout.shifts[rows]), np.floor(rights - layout.shifts[rows])
    counts = (lasts - firsts + 1).astype(int)
    rows = np.repeat(rows, counts)
    return layout.turn * (_ranges(firsts, counts) + layout.shifts[rows] + 1j * layout.heights[rows])
