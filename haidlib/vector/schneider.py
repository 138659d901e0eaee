"""Fewer cubic curves for a smooth run of them, by Schneider's least-squares fit."""

import numpy as np
import shapely

from .geometry import CHORDS, SAMPLE_WEIGHTS, bernstein, travelled

_ROUNDS = 8  # of fitting, each of which moves the samples to their nearest points on the curve
_MAX_MERGED = 32  # curves that are tried as one
_MARGIN = 0.8  # of the tolerance. The rest is for what lies between the samples


def directions(segments: np.ndarray) -> np.ndarray:
    """Return the unit tangent at the start of each segment, skipping any control point that lies on the start."""
    offsets = segments[:, 1:] - segments[:, :1]
    lengths = np.linalg.norm(offsets, axis=2)
    first = np.arange(len(offsets)), (lengths > 1e-6 * lengths.max(1, keepdims=True)).argmax(1)
    return offsets[first] / np.maximum(lengths[first], 1e-300)[:, None]


def merged(curves: np.ndarray, tolerance: float) -> np.ndarray:
    """Return fewer curves, (n, 4, 2), within the tolerance of these. Each joint that remains keeps its tangents."""
    if len(curves) == 1:
        return curves
    split = len(curves) // 2
    if len(curves) <= _MAX_MERGED:
        points = np.concatenate([curves[0, :1], (SAMPLE_WEIGHTS[1:] @ curves).reshape(-1, 2)])
        start_tangent, end_tangent = directions(np.stack([curves[0], curves[-1, ::-1]]))
        curve, errors = _fit(points, start_tangent, end_tangent, _MARGIN * tolerance)
        if errors.max() <= _MARGIN * tolerance and _largest_deviation(curve, points) <= _MARGIN * tolerance:
            return curve[None]
        split = min(max(round(errors.argmax() / CHORDS), 1), len(curves) - 1)
    return np.concatenate([merged(curves[:split], tolerance), merged(curves[split:], tolerance)])


def _largest_deviation(curve: np.ndarray, points: np.ndarray) -> float:
    """Return how far a curve gets from a polyline. It can pass near every vertex and still loop between two."""
    return shapely.distance(shapely.points(SAMPLE_WEIGHTS @ curve), shapely.linestrings(points)).max()


def _fit(
    points: np.ndarray, start_tangent: np.ndarray, end_tangent: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a cubic curve with these tangents at its ends. Return it, and its distance from each point."""
    lengths = travelled(points)
    parameters, ends = lengths / lengths[-1], points[[0, 0, -1, -1]]
    for _ in range(_ROUNDS):
        weights = bernstein(parameters)
        columns = np.stack([weights[:, 1:2] * start_tangent, weights[:, 2:3] * end_tangent], -1).reshape(-1, 2)
        reach = np.linalg.lstsq(columns, (points - weights @ ends).ravel())[0]
        reach = reach if reach.min() > 1e-6 * lengths[-1] else np.full(2, lengths[-1] / 3)
        curve = ends + [[0, 0], reach[0] * start_tangent, reach[1] * end_tangent, [0, 0]]  # noqa: RUF005
        residuals = weights @ curve - points
        errors = np.hypot(*residuals.T)
        if not tolerance < errors.max() < 20 * tolerance:
            break
        steps, rest = np.diff(curve, axis=0), 1 - parameters
        speed = 3 * np.stack([rest**2, 2 * rest * parameters, parameters**2], 1) @ steps
        parameters = np.clip(parameters - (residuals * speed).sum(1) / np.maximum((speed**2).sum(1), 1e-300), 0, 1)
    return curve, errors
