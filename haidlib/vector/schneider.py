"""Fewer cubic curves for a smooth run of them, by Schneider's least-squares fit."""

import numpy as np
import shapely

from .geometry import ALONG, CHORDS, bernstein, travelled

_ROUNDS = 8  # of fitting, and moving each sample to its nearest place on the curve
_LONGEST = 32  # curves that are tried as one
_MARGIN = 0.8  # of the tolerance. The rest is for what lies between the samples


def directions(segments: np.ndarray) -> np.ndarray:
    """The unit tangent at the start of each segment. A control point on the start has no say."""
    leads = segments[:, 1:] - segments[:, :1]
    lengths = np.linalg.norm(leads, axis=2)
    first = np.arange(len(leads)), (lengths > 1e-6 * lengths.max(1, keepdims=True)).argmax(1)
    return leads[first] / np.maximum(lengths[first], 1e-300)[:, None]


def merged(curves: np.ndarray, tolerance: float) -> np.ndarray:
    """Curves, (n, 4, 2), within the tolerance of these. They part only where these do, in the same directions."""
    if len(curves) == 1:
        return curves
    parting = len(curves) // 2
    if len(curves) <= _LONGEST:
        points = np.concatenate([curves[0, :1], (ALONG[1:] @ curves).reshape(-1, 2)])
        lead, trail = directions(np.stack([curves[0], curves[-1, ::-1]]))
        curve, errors = _fit(points, lead, trail, _MARGIN * tolerance)
        if errors.max() <= _MARGIN * tolerance and _strays(curve, points) <= _MARGIN * tolerance:
            return curve[None]
        parting = min(max(round(errors.argmax() / CHORDS), 1), len(curves) - 1)
    return np.concatenate([merged(curves[:parting], tolerance), merged(curves[parting:], tolerance)])


def _strays(curve: np.ndarray, points: np.ndarray) -> float:
    """A curve can pass near all the points, and still loop between two."""
    return shapely.distance(shapely.points(ALONG @ curve), shapely.linestrings(points)).max()


def _fit(points: np.ndarray, lead: np.ndarray, trail: np.ndarray, enough: float) -> tuple[np.ndarray, np.ndarray]:
    """The curve that leaves both ends in these directions, and its distance from each point."""
    way = travelled(points)
    shares, ends = way / way[-1], points[[0, 0, -1, -1]]
    for _ in range(_ROUNDS):
        weights = bernstein(shares)
        columns = np.stack([weights[:, 1:2] * lead, weights[:, 2:3] * trail], -1).reshape(-1, 2)
        reach = np.linalg.lstsq(columns, (points - weights @ ends).ravel())[0]
        reach = reach if reach.min() > 1e-6 * way[-1] else np.full(2, way[-1] / 3)
        curve = ends + [[0, 0], reach[0] * lead, reach[1] * trail, [0, 0]]  # noqa: RUF005
        misses = weights @ curve - points
        errors = np.hypot(*misses.T)
        if not enough < errors.max() < 20 * enough:
            break
        steps, rest = np.diff(curve, axis=0), 1 - shares
        speed = 3 * np.stack([rest**2, 2 * rest * shares, shares**2], 1) @ steps
        shares = np.clip(shares - (misses * speed).sum(1) / np.maximum((speed**2).sum(1), 1e-300), 0, 1)
    return curve, errors
