"""Any outline, any sizes and how many fit. Shapely and SciPy say what is valid."""

import io
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from shapely import Point, Polygon, affinity, box

from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import StopReason
from interplay.engines.data import read_outline, read_table
from interplay.engines.data.outlines import open_outline
from interplay.engines.data.packing_records import record_of
from interplay.engines.geometry import (
    ExpMBH,
    analyze_packing,
    fill_container,
    iter_fill_container,
    pack_circles,
)

L_SHAPE = box(0, 0, 2, 2) - box(1, 1, 2, 2)
PLATE = box(0, 0, 600, 400) - Point(200, 200).buffer(70)
SHAPES = {
    "ring": Point(5, -3).buffer(100) - Point(5, -3).buffer(55),
    "spike and slit": Polygon([(0, 0), (300, 40), (90, 250), (130, 90)]) - box(100, 0, 100.5, 60),
    "two offcuts, far away": affinity.translate(box(0, 0, 200, 90) | box(0, 100, 70, 170), 4e5, 5e6),
}


def assert_valid(centers, radii, shape, gap=0.0, margin=0.0):
    points = shapely.points(centers)
    assert shapely.contains(shape, points).all()
    assert (shapely.distance(shape.boundary, points) >= radii + margin).all()
    assert (pdist(centers) >= squareform(np.add.outer(radii, radii), checks=False) + gap).all()


@pytest.mark.parametrize("shape", SHAPES.values(), ids=list(SHAPES))
@pytest.mark.parametrize("discs", [1, 17, [5, 1, 2, 2, 3, 3, 4]], ids=str)
def test_packings_are_valid_and_jammed_in_any_outline(shape, discs):
    result = pack_circles(discs, shape, gap=2, margin=3, max_local_searches=25)
    assert_valid(result.centers, result.radii, shape, gap=2, margin=3)
    assert result.radii == pytest.approx(result.scale * (np.array(discs) if np.ndim(discs) else 1))
    with pytest.raises(AssertionError):
        assert_valid(result.centers, result.radii * (1 + 1e-8), shape, gap=2, margin=3)


def test_gap_and_margin_in_closed_form():
    result = pack_circles(6, box(0, 0, 134, 92), gap=2, margin=5, max_local_searches=60)
    assert result.radius == pytest.approx(20, abs=1e-11)
    assert (result.packing.n_contacts, result.rattlers.sum()) == (17, 0)


def test_a_corner_that_juts_in_is_one_contact():
    result = pack_circles(1, L_SHAPE)
    assert result.radius == pytest.approx(2 - 2**0.5, abs=1e-13)
    assert result.contacts.tolist() == [3]


@pytest.mark.parametrize(
    ("discs", "shape"),
    [(23, box(0, 0, 300, 600)), (19, L_SHAPE), (range(1, 10), "circle")],
    ids=["2:1", "L", "1-9"],
)
def test_published_values_are_reached_in_any_unit(discs, shape):
    record = record_of(pack_circles(discs, shape, max_local_searches=1).packing)
    result = pack_circles(discs, shape, target=record.value - record.tolerance, max_local_searches=5000)
    assert record.shortfall(result.radius) == 0


def test_experience_and_fingerprints_do_not_depend_on_where_an_outline_lies():
    found = pack_circles(14, L_SHAPE, method=ExpMBH(max_no_improves=10), max_local_searches=200)
    assert found.detail.gain > 0
    moved = analyze_packing(500 * found.centers + 90, shapely.transform(L_SHAPE, lambda xy: 500 * xy + 90))
    assert moved.fingerprint == pytest.approx(found.packing.fingerprint, abs=1e-9)


def test_a_table_of_sizes_gives_the_smallest_circle():
    cables = read_table(b"Cable;Outer diameter (mm);Qty\npower;20,0;2\nspare;9;0\n=data;4,5;3\n")
    packing = pack_circles(cables, gap=1, margin=2, keep_sizes=True, max_local_searches=20).packing
    assert packing.container.size == pytest.approx(22.5, abs=1e-11)
    assert packing.radii.tolist() == [10, 10, 2.25, 2.25, 2.25]
    assert packing.names == ("power", "power", "=data", "=data", "=data")
    assert packing.rattlers.tolist() == [False, False, True, True, True]


def count_by_trial(shape, diameter, height, stagger, rng):
    """The most that one of 150 random turns and shifts of a lattice holds."""
    rows, columns = np.mgrid[-22:22, -22:22].reshape(2, -1)
    inset, best = shape.buffer(-diameter / 2 - 0.01), 0
    shapely.prepare(inset)
    for angle in rng.choice([0, 0, np.pi / 2, *rng.uniform(0, np.pi, 3)], 150):
        sites = (
            columns + stagger * (rows % 2) + rng.random() + 1j * height * (rows + rng.random())
        ) * diameter
        sites = sites * np.exp(1j * angle) + complex(*shape.centroid.coords[0])
        best = max(best, shapely.contains_xy(inset, sites.real, sites.imag).sum())
    return best


@pytest.mark.parametrize("shape", [PLATE, affinity.rotate(PLATE, 17), SHAPES["spike and slit"]])
def test_a_filling_is_valid_and_beats_the_patterns(shape):
    result, rng = fill_container(shape, 37, max_local_searches=60), np.random.default_rng(0)
    assert_valid(result.centers, result.radii, shape)
    assert set(result.radii) == {18.5}
    assert result.patterns["honeycomb"] >= count_by_trial(shape, 37, 3**0.5 / 2, 0.5, rng)
    assert result.patterns["grid"] >= count_by_trial(shape, 37, 1, 0, rng)
    assert result.gain == len(result.centers) - max(result.patterns.values()) > 0


@pytest.mark.parametrize(
    ("width", "height", "pattern", "count"),
    [(1000, 40, "grid", 25), (40, 40, "grid", 1), (120, 120, "grid", 9), (400, 189.3, "mix of rows", 49)],
)
def test_exact_fits_and_mixed_rows_are_found(width, height, pattern, count):
    """The mix has two steps into hollows and two square ones: rows of 10, 9, 10, 10 and 10."""
    first = next(iter_fill_container(box(0, 0, width, height), 40))
    assert first.patterns[pattern] == first.n >= count
    assert_valid(first.centers, first.radii, box(0, 0, width, height))


def test_a_filling_ends_when_no_more_can_fit_and_repeats_on_any_number_of_workers():
    assert fill_container("circle", 2 / 3).summary == "7 fit, as many as in a honeycomb; 22% waste"
    assert fill_container(box(0, 0, 1000, 40), 40).stop_reason is StopReason.FINISHED
    one, two = (fill_container(PLATE, 60, gap=2, max_local_searches=120, n_jobs=jobs) for jobs in (1, 2))
    assert np.array_equal(one.centers, two.centers)


def test_five_thousand_discs_start_from_a_valid_pattern():
    sheet = box(0, 0, 2500, 1250) - Point(900, 500).buffer(200)
    first = next(iter_fill_container(sheet, 24, gap=2, margin=1))
    assert first.n > 4950
    assert KDTree(first.centers).query(first.centers, [2])[0].min() >= 26
    assert shapely.contains_xy(sheet.buffer(-13 + 1e-3), *first.centers.T).all()


def test_every_file_is_valid_as_written():
    packing = pack_circles([3, 3, 5, 8, 4], PLATE, gap=2, margin=5, max_local_searches=15).packing
    drawing = ezdxf.read(io.StringIO(packing.to_dxf("mm")))
    assert (drawing.units, drawing.audit().has_errors) == (ezdxf.units.MM, False)
    edge, hole = (list(line.vertices()) for line in drawing.modelspace().query("LWPOLYLINE"))
    assert Polygon(edge, [hole]).equals(PLATE)
    svg = ElementTree.fromstring(packing.to_svg())
    assert [svg.get(name) for name in ("width", "viewBox")] == ["600.0mm", "0.0 -400.0 600.0 400.0"]
    for rows in (
        [[*circle.dxf.center.vec2, circle.dxf.radius] for circle in drawing.modelspace().query("CIRCLE")],
        [[float(circle.get(name)) for name in ("cx", "cy", "r")] for circle in svg.findall(".//{*}circle")],
        *(read_table(packing.to_bytes(name))[["x", "y", "radius"]] for name in ("a.csv", "a.xlsx")),
    ):
        x, y, radii = np.transpose(np.array(rows))
        assert radii == pytest.approx(packing.radii, rel=1e-15)
        assert_valid(np.c_[x, y], radii, PLATE, gap=2, margin=5)


def dxf_bytes(draw):
    drawing = ezdxf.new(units=ezdxf.units.IN)
    draw(drawing.modelspace())
    drawing.write(text := io.StringIO())
    return text.getvalue().encode()


def test_a_drawing_of_lines_arcs_and_blocks_is_read_on_the_safe_side_of_its_curves():
    def draw(space):
        space.add_lwpolyline([(100, 0, 1), (100, 60, 0), (0, 60, 0)], "xyb")
        space.add_line((0, 60.0002), (0, 0))
        space.add_line((100, 0), (0, 0))
        space.add_line((100, 0), (0, 0))
        space.add_line((-10, 30), (140, 30))
        space.add_text("a title")
        space.doc.blocks.new("hole").add_circle((0, 0), 5)
        space.add_blockref("hole", (40, 30), {"xscale": 2, "yscale": 2})

    shape, unit, notes = open_outline(dxf_bytes(draw))
    assert (unit, len(notes)) == ("in", 1)
    assert shape.area == pytest.approx(6000 + np.pi * (450 - 100), rel=1e-3)
    assert shape.distance(Point(40, 30)) >= 10
    corners = shapely.get_coordinates(shape)
    assert np.hypot(*(corners[corners[:, 0] > 101] - (100, 30)).T).max() <= 30


@pytest.mark.parametrize(
    "text",
    [
        b"x,y\n0,0\n9,0\n9,9\n0,9\n0,0\n2,2\n4,2\n4,4\n2,4\n",
        b"ring;X (mm);Y (mm)\nout;0;0\nout;0;9\nout;9;9\nout;9;0\nin;2;2\nin;4;2\nin;4;4\nin;2;4\n",
    ],
)
def test_a_table_of_corners_may_have_holes(text):
    assert read_outline(text).equals(box(0, 0, 9, 9) - box(2, 2, 4, 4))


BOW_TIE = [(0, 0), (4, 4), (4, 0), (0, 4)]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: pack_circles(3, Polygon(BOW_TIE)), r"crosses itself at \(2, 2\)"),
        (lambda: read_outline(dxf_bytes(lambda space: space.add_lwpolyline(BOW_TIE, close=True))), "cross"),
        (lambda: read_outline(dxf_bytes(lambda space: space.add_lwpolyline(BOW_TIE[1:]))), "no closed line"),
        (lambda: read_outline([(0, 0), (1, 1), (2, 2)]), "no area"),
        (lambda: pack_circles(3, PLATE.exterior), "must be a polygon"),
        (
            lambda: fill_container(PLATE, 500),
            "does not fit in an outline of 600 × 400: there is room for a diameter of 33",
        ),
        (lambda: fill_container(PLATE, 40, gap=-1), "gap must be"),
        (lambda: fill_container(PLATE, 0.5), "limit is 10,000"),
        (lambda: pack_circles(3, PLATE, margin=200), "margin of 200"),
        (lambda: pack_circles(50, PLATE, gap=150), "gap of 150"),
        (lambda: pack_circles([1, -2]), "row 2"),
        (lambda: pack_circles(pd.DataFrame({"diameter": [3], "count": [10**6]})), "not 1,000,000"),
        (lambda: pack_circles(pd.DataFrame({"weight": [3]})), "diameter or radius"),
        (lambda: analyze_packing([[50, 50], [200, 200]], PLATE), "row 2 lies outside"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()
