"""A drawing's SVG as Primitive would write it, to compare the sizes of files."""

from haidlib.primitive.drawing import Drawing
from haidlib.primitive.kinds import ANGLE, PER_DEGREE, POINTS, Kind

_ELLIPSE = '<ellipse {paint} cx="{0:g}" cy="{1:g}" rx="{2:g}" ry="{3:g}" />'
_ELEMENTS = {
    Kind.TRIANGLE: '<polygon {paint} points="{0:g},{1:g} {2:g},{3:g} {4:g},{5:g}" />',
    Kind.RECTANGLE: '<rect {paint} x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" />',
    Kind.ELLIPSE: _ELLIPSE,
    Kind.CIRCLE: _ELLIPSE,
    Kind.ROTATED_RECTANGLE: '<g transform="translate({0:g} {1:g}) rotate({angle:g}) scale({width:g} {height:g})">'
    '<rect {paint} x="-0.5" y="-0.5" width="1" height="1" /></g>',
    Kind.STROKE: '<path {paint} fill="none" d="M {0:f} {1:f} Q {2:f} {3:f}, {4:f} {5:f}" stroke-width="{6:f}" />',
    Kind.ROTATED_ELLIPSE: '<g transform="translate({0:f} {1:f}) rotate({angle:f}) scale({2:f} {3:f})">'
    '<ellipse {paint} cx="0" cy="0" rx="1" ry="1" /></g>',
    Kind.POLYGON: '<polygon {paint} points="{0:f},{1:f},{2:f},{3:f},{4:f},{5:f},{6:f},{7:f}" />',
}


def primitive_style(drawing: Drawing, resolution: int = 256) -> str:
    """Return SVG text with Primitive's elements and digits, in the pixels of a search at `resolution`."""
    (width, height), searched = drawing.size, min(max(drawing.size), resolution)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" version="1.1" width="{width}" height="{height}">',
        f'<rect x="0" y="0" width="{width}" height="{height}" fill="#{bytes(drawing.background).hex()}" />',
        f'<g transform="scale({max(drawing.size) / searched:f}) translate(0.5 0.5)">',
    ]
    for shape in drawing.shapes:
        lengths = shape["geometry"] * (searched / max(drawing.extent))
        lengths[: 2 * POINTS[shape["kind"]]] -= 0.5
        x, y, rx, ry, *rest = lengths.round(1 if shape["kind"] < Kind.STROKE else 6).tolist()
        ink = "stroke" if shape["kind"] == Kind.STROKE else "fill"
        paint = f'{ink}="#{bytes(shape["colour"]).hex()}" {ink}-opacity="{shape["opacity"] / 255:f}"'
        box = {"left": x - rx, "top": y - ry, "width": 2 * rx, "height": 2 * ry}
        angle = shape["geometry"][ANGLE] / PER_DEGREE
        lines.append(_ELEMENTS[shape["kind"]].format(x, y, rx, ry, *rest, paint=paint, angle=angle, **box))
    return "\n".join([*lines, "</g>", "</svg>"])
