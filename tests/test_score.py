"""The scorer, against painting a shape and comparing pixels."""

import numba
import numpy as np
import pytest
from matplotlib.path import Path

from haidlib.primitive.batch import BATCH
from haidlib.primitive.canvas import fill_tables, new_canvas
from haidlib.primitive.efforts import EFFORTS
from haidlib.primitive.kinds import SHAPE, Kind
from haidlib.primitive.rules import Rules
from haidlib.primitive.search import Detail, new_scorer, new_state, score, search

WIDTH, HEIGHT, OPACITY = 70, 45, 128 / 255
EVERY_ROW = 400  # cuts enough for bands of a quarter row


@numba.njit
def score_batch(kind, batches, scorer, detail):
    score(kind, batches[0], scorer, detail)


@pytest.fixture
def scene(photo):
    return photo[40 : 40 + HEIGHT, 60 : 60 + WIDTH], photo[100 : 100 + HEIGHT, 150 : 150 + WIDTH]


def scored(kind, geometry, scene, primitive=False, cuts=EVERY_ROW, weights=None, smooth=False):
    """The candidates as the rules left them, and their scores."""
    rules = Rules(WIDTH, HEIGHT, OPACITY, False, primitive)
    canvas = new_canvas(*scene, weights, rules, 8.0)
    fill_tables(canvas, rules)
    batches = np.zeros(1, BATCH)
    batches["geometry"][0] = geometry.T
    scorer = new_scorer(canvas.tables, rules, EFFORTS["fast"]._replace(cuts=(cuts,) * 3))
    score_batch(int(kind), batches, scorer, Detail(cuts, smooth))
    return batches["geometry"][0].T.astype(float), batches["change"][0]


def random_geometry(kind, seed=0):
    random = np.random.default_rng([seed, kind])
    geometry = np.zeros((16, 8))
    if kind in (Kind.TRIANGLE, Kind.STROKE, Kind.POLYGON):
        count = 8 if kind == Kind.POLYGON else 6
        geometry[:, :count] = random.uniform((-10, -10) * 4, (WIDTH + 10, HEIGHT + 10) * 4, (16, 8))[:, :count]
        geometry[:, 6] += 0.5 * (kind == Kind.STROKE)
    else:
        geometry[:, :5] = random.uniform((0, 0, 2, 2, -400), (WIDTH, HEIGHT, 25, 25, 400), (16, 5))
        geometry[:, 4] *= kind in (Kind.ROTATED_RECTANGLE, Kind.ROTATED_ELLIPSE)
        if kind == Kind.CIRCLE:
            geometry[:, 3] = geometry[:, 2]
    return geometry


def inside(kind, g, x, y):
    if kind in (Kind.TRIANGLE, Kind.POLYGON):
        corners = g.reshape(4, 2)[: 3 if kind == Kind.TRIANGLE else 4]
        return Path(corners).contains_points(np.stack([x.ravel(), y.ravel()], 1)).reshape(x.shape)
    turned = (x - g[0] + 1j * (y - g[1])) * np.exp(-1j * np.radians(g[4]))
    u, v = abs(turned.real) / g[2], abs(turned.imag) / g[3]
    return np.maximum(u, v) < 1 if kind in (Kind.RECTANGLE, Kind.ROTATED_RECTANGLE) else np.hypot(u, v) < 1


def painted_change(target, canvas, region, weights=1):
    """Paint the region in its best colour, and compare the squared errors."""
    if not region.any():
        return 0
    t, c, w = target[region].astype(float), canvas[region].astype(float), (weights * region)[region][:, None]
    colour = np.clip((w * (t - (1 - OPACITY) * c)).sum(0) / w.sum() / OPACITY, 0, 255)
    return (w * ((t - (c + OPACITY * (colour - c))) ** 2 - (t - c) ** 2)).sum()


def finely_painted_change(kind, g, scene, weights=None, columns=1):
    """The change on a grid of four rows, and this many columns, to the pixel."""
    y, x = np.meshgrid((np.arange(4 * HEIGHT) + 0.5) / 4, (np.arange(columns * WIDTH) + 0.5) / columns, indexing="ij")
    images = *scene, np.ones((HEIGHT, WIDTH)) if weights is None else weights
    fine = [image.repeat(4, axis=0).repeat(columns, axis=1) for image in images]
    return painted_change(fine[0], fine[1], inside(kind, g, x, y), fine[2]) / (4 * columns)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", [kind for kind in Kind if kind != Kind.STROKE])
def test_filled_kinds_score_as_painted(kind, weighted, scene):
    weights = np.random.default_rng(0).integers(1, 256, (HEIGHT, WIDTH), np.uint8) if weighted else None
    geometry = random_geometry(kind)
    # The reference paints quarter rows, and is exact for shapes whose top and bottom lie on them.
    heights = [1, 2, 3] if kind == Kind.CIRCLE else [1, 3, 5, 7]
    geometry[:, heights] = np.rint(geometry[:, heights] * 4) / 4
    tolerance = 0.005 if kind in (Kind.ROTATED_RECTANGLE, Kind.ROTATED_ELLIPSE) else 0.0002
    geometry, change = scored(kind, geometry, scene, weights=weights)
    expected = [finely_painted_change(kind, g, scene, weights) for g in geometry]
    np.testing.assert_allclose(change, expected, rtol=tolerance, atol=tolerance / 5 * np.abs(expected).mean())


@pytest.mark.parametrize("weighted", [False, True])
def test_smooth_spans_take_their_share_of_a_pixel(weighted, scene):
    weights = np.random.default_rng(0).integers(1, 256, (HEIGHT, WIDTH), np.uint8) if weighted else None
    geometry = random_geometry(Kind.RECTANGLE)
    geometry[:, 2] /= 8  # so narrow that whole pixels would be far off
    geometry, change = scored(Kind.RECTANGLE, np.rint(geometry * 4) / 4, scene, weights=weights, smooth=True)
    expected = [finely_painted_change(Kind.RECTANGLE, g, scene, weights, columns=4) for g in geometry]
    np.testing.assert_allclose(change, expected, rtol=1e-3)


@pytest.mark.parametrize("kind", [Kind.TRIANGLE, Kind.ROTATED_ELLIPSE, Kind.POLYGON])
def test_the_winners_few_cuts_come_close(kind, scene):
    geometry, change = scored(kind, random_geometry(kind), scene, cuts=EFFORTS["fast"].cuts[2])
    expected = np.array([finely_painted_change(kind, g, scene) for g in geometry])
    assert np.abs(change - expected).mean() < 0.03 * np.abs(expected).mean()


def test_a_stroke_scores_near_its_painted_coverage(scene):
    geometry = random_geometry(Kind.STROKE)
    geometry[:, 2:4] = (geometry[:, :2] + geometry[:, 4:6]) / 2 + 3
    geometry, change = scored(Kind.STROKE, geometry, scene)
    target, canvas = (image.astype(float) for image in scene)
    t = np.linspace(0, 1, 4000)[:, None]
    expected = []
    for g in geometry:
        curve = (1 - t) ** 2 * g[:2] + 2 * t * (1 - t) * g[2:4] + t**2 * g[4:6]
        step = np.gradient(curve, axis=0)
        length = np.hypot(*step.T)
        across = step[:, ::-1] * (1, -1) / length[:, None]
        points = np.concatenate([curve + across * offset for offset in (-0.2, -0.1, 0, 0.1, 0.2)])
        edges = np.arange(HEIGHT + 1), np.arange(WIDTH + 1)
        alpha = OPACITY * np.histogram2d(*points.T[::-1], edges, weights=np.tile(length, 5) * 0.1)[0][..., None]
        colour = np.clip((alpha * (target - (1 - alpha) * canvas)).sum((0, 1)) / ((alpha**2).sum() + 1e-9), 0, 255)
        expected.append(((target - canvas - alpha * (colour - canvas)) ** 2 - (target - canvas) ** 2).sum())
    assert np.corrcoef(change, expected)[0, 1] > 0.95
    assert change.sum() / sum(expected) == pytest.approx(1, abs=0.25)


def primitive_triangle(g):
    """Primitive's pixels, in exact arithmetic: both truncated ends, a row late below the middle corner."""
    (x1, y1), (x2, y2), (x3, y3) = sorted(g[:6].astype(int).reshape(3, 2).tolist(), key=lambda point: point[1])
    x4 = x1 + int((x3 - x1) * (y2 - y1) / (y3 - y1))
    region = np.zeros((HEIGHT, WIDTH), bool)
    for y in range(max(y1 + (y1 == y2), 0), min(y3 + 1, HEIGHT)):
        tip, rise, run = (x1, y2 - y, y2 - y1) if y <= y2 else (x3, y - 1 - y2, y3 - y2)
        left, right = sorted(int((x * run + (tip - x) * rise) / run) for x in (x2, x4))
        region[y, max(left, 0) : max(right + 1, 0)] = True
    return region


def primitive_ellipse(g):
    y, x = np.indices((HEIGHT, WIDTH)) - g[1::-1, None, None]
    return (abs(y) < g[3]) & ((x * g[3]) ** 2 + (y * g[2]) ** 2 <= (g[2] * g[3]) ** 2)


def primitive_rectangle(g):
    y, x = np.indices((HEIGHT, WIDTH)) + 0.5
    return (abs(x - g[0]) < g[2]) & (abs(y - g[1]) < g[3])


@pytest.mark.parametrize(
    ("kind", "pixels"),
    [
        (Kind.TRIANGLE, primitive_triangle),
        (Kind.RECTANGLE, primitive_rectangle),
        (Kind.ELLIPSE, primitive_ellipse),
        (Kind.CIRCLE, primitive_ellipse),
    ],
)
def test_primitive_rules_score_whole_pixels(kind, pixels, scene):
    geometry, change = scored(kind, random_geometry(kind), scene, primitive=True)
    allowed = change < 1e20
    assert allowed.sum() >= 6
    expected = [painted_change(*scene, pixels(g)) for g in geometry[allowed]]
    np.testing.assert_allclose(change[allowed], expected, rtol=1e-3, atol=20)


def tables_and_terms(pixels, start, count):
    """The running sums after a search, and the u and q of each pixel that they should add up."""
    height, width, _ = pixels.shape
    rules, effort = Rules(width, height, OPACITY, False, False), EFFORTS["fast"]
    canvas = new_canvas(pixels, start, None, rules, 8.0)
    state = new_state(rules, effort.mixed, 0, 0)
    search(canvas, new_scorer(canvas.tables, rules, effort), effort, np.arange(1, 9), state, np.zeros(count, SHAPE))
    target, painted = (np.moveaxis(planes[:3, :, :width], 0, -1) * 1.0 for planes in (canvas.target, canvas.painted))
    u = target - (1 - OPACITY) * painted
    return canvas.tables.sums[:, : width + 1], np.dstack([u, (u**2 - (target - painted) ** 2).sum(-1)])


def test_tables_after_many_shapes_equal_fresh_ones(scene):
    sums, terms = tables_and_terms(*scene, 200)
    np.testing.assert_allclose(np.diff(sums[:HEIGHT], axis=1), terms, atol=5)
    np.testing.assert_allclose(np.diff(sums[64:86], axis=1), (terms[:44:2] + terms[1:44:2]) / 2, atol=5)


def test_tables_without_single_rows_hold_the_means_of_bands(photo):
    sums, terms = tables_and_terms(photo[:128, :200], (90, 90, 90), 8)
    for first, band in (128, 2), (192, 4):
        means = terms.reshape(-1, band, 200, 4).mean(1)
        np.testing.assert_allclose(np.diff(sums[first : first + len(means)], axis=1), means, atol=5)
