"""Shapes as compact SVG: whole-number coordinates, and the commonest opacity said once."""

import numpy as np

from .kinds import PER_DEGREE, STROKE_WIDTH, Kind


def write_svg(
    shapes: np.ndarray, background: tuple[int, int, int], size: tuple[int, int], extent: tuple[float, float]
) -> str:
    """SVG text for shapes on a canvas of `extent` units, shown at `size` pixels."""
    usual = int(np.bincount(shapes["opacity"], minlength=1).argmax())
    width, height = (repr(float(side)).removesuffix(".0") for side in extent)
    # Editors show what lies outside the canvas. Drawings in one page share this id only if it means the same.
    clip = f"c{width}x{height}"
    columns = (shapes[name].tolist() for name in ("kind", "geometry", "colour", "opacity"))
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}"',
            f' viewBox="0 0 {width} {height}" preserveAspectRatio="none">',
            f'<rect width="{width}" height="{height}" fill="#{bytes(background).hex()}"/>',
            f'<clipPath id="{clip}"><rect width="{width}" height="{height}"/></clipPath>',
            f'<g clip-path="url(#{clip})" fill-opacity="{_fraction(usual)}">',
            *(_element(usual, *shape) for shape in zip(*columns, strict=True)),
            "</g></svg>",
        ]
    )


def _fraction(opacity: int) -> str:
    return f"{round(opacity / 255, 3):g}".replace("0.", ".")


def _numbers(values: list[int]) -> str:
    return " ".join(map(str, values)).replace(" -", "-")


def _element(usual: int, kind: int, g: list[int], colour: list[int], opacity: int) -> str:
    ink = f"#{bytes(colour).hex()}"
    if kind == Kind.STROKE:
        curve = f"M{_numbers(g[:2])}Q{_numbers(g[2:6])}"
        paint = f'stroke="{ink}" stroke-opacity="{_fraction(opacity)}" stroke-width="{g[STROKE_WIDTH]}"'
        return f'<path d="{curve}" fill="none" {paint}/>'
    paint = f'fill="{ink}"' if opacity == usual else f'fill="{ink}" fill-opacity="{_fraction(opacity)}"'
    if kind in (Kind.TRIANGLE, Kind.POLYGON):
        return f'<path d="M{_numbers(g[:6] if kind == Kind.TRIANGLE else g)}z" {paint}/>'
    x, y, rx, ry, angle = g[:5]
    if kind in (Kind.ROTATED_RECTANGLE, Kind.ROTATED_ELLIPSE):
        paint += f' transform="rotate({angle / PER_DEGREE:g} {x} {y})"'
    if kind in (Kind.RECTANGLE, Kind.ROTATED_RECTANGLE):
        return f'<rect x="{x - rx}" y="{y - ry}" width="{2 * rx}" height="{2 * ry}" {paint}/>'
    if kind == Kind.CIRCLE:
        return f'<circle cx="{x}" cy="{y}" r="{rx}" {paint}/>'
    return f'<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" {paint}/>'
