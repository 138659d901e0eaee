import io

import pytest
from helpers import cairo, psnr

from haidlib import Drawing, fit
from haidlib.primitive.kinds import Kind

PAINT = 'fill="#d12d26" fill-opacity="0.501961"'
# One shape of each kind, in the form that Primitive writes.
PRIMITIVE_SHAPES = {
    Kind.TRIANGLE: f'<polygon {PAINT} points="-1,3 14,29 38,15" />',
    Kind.RECTANGLE: f'<rect {PAINT} x="5" y="21" width="15" height="3" />',
    Kind.ELLIPSE: f'<ellipse {PAINT} cx="22" cy="19" rx="9" ry="4" />',
    Kind.ROTATED_RECTANGLE: '<g transform="translate(20 17) rotate(262) scale(5 28)">'
    f'<rect {PAINT} x="-0.5" y="-0.5" width="1" height="1" /></g>',
    Kind.STROKE: '<path stroke="#ffffff" stroke-opacity="0.501961" fill="none"'
    ' d="M 3.940375 8.113817 Q 19.419663 35.902482, 42.445128 1.852268" stroke-width="0.500000" />',
    Kind.ROTATED_ELLIPSE: '<g transform="translate(8.712278 13.255848) rotate(-34.997507) scale(24.661537 7.013199)">'
    f'<ellipse {PAINT} cx="0" cy="0" rx="1" ry="1" /></g>',
    Kind.POLYGON: f'<polygon {PAINT} points="32.289127,-16.000000,-14.992130,25.991808,8.990297,2.172001,47,15.2" />',
}


def primitive_svg(body, scale=1.0):
    size = f'width="{int(40 * scale)}" height="{int(30 * scale)}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" version="1.1" {size}>\n<rect x="0" y="0" {size} fill="#5d86b2" />\n'
        f'<g transform="scale({scale:f}) translate(0.5 0.5)">\n{body}\n</g>\n</svg>'
    )


@pytest.mark.parametrize("scale", [1, 1.769531, 25.6])
@pytest.mark.parametrize("kind", PRIMITIVE_SHAPES)
def test_primitives_shapes_keep_their_kind_and_look(kind, scale):
    svg = primitive_svg(PRIMITIVE_SHAPES[kind], scale)
    drawing = Drawing.from_svg(svg)
    assert drawing.shapes[["kind", "opacity"]].tolist() == [(kind, 128)]
    assert psnr(drawing.render(), cairo(svg)) > 45
    assert psnr(cairo(drawing.to_svg()), cairo(svg)) > 50
    assert Drawing.from_svg(drawing.to_svg()) == drawing


def test_paths_files_and_text_give_the_same_drawing(tmp_path):
    svg = primitive_svg("\n".join(PRIMITIVE_SHAPES.values()))
    drawing, path = Drawing.from_svg(svg), tmp_path / "a.svg"
    assert len(drawing) == 7
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        path.write_text('<?xml version="1.0"?>\n<!-- saved again -->\n' + svg, encoding, newline="\r\n")
        assert Drawing.from_svg(path) == Drawing.from_svg(str(path)) == drawing
    assert Drawing.from_svg(io.BytesIO(svg.encode())) == drawing


def test_our_svg_is_compact(photo):
    assert len(fit(photo, 100, "triangle").to_svg()) < 100 * 56
    assert len(fit(photo, 100).to_svg()) < 100 * 75


def test_nothing_is_drawn_outside_the_canvas(photo):
    svg = fit(photo, 30).to_svg()
    wider = cairo(svg.replace('viewBox="0 0 1024 680"', 'viewBox="-1024 -680 3072 2040"'), background_color="white")
    assert (wider[60:110, 90:165] < 255).any()
    wider = wider.copy()
    wider[56:114, 85:171] = 255
    assert (wider == 255).all()
    with pytest.raises(ValueError, match="clipPath"):
        Drawing.from_svg(svg.replace('"><rect width="1024" height="680"/>', '"><rect width="500" height="680"/>'))


def test_a_drawing_slices_and_shows_itself(photo):
    drawing = fit(photo, 20)
    assert [len(part) for part in (drawing[:0], drawing[:5], drawing[:99], drawing[-1])] == [0, 5, 20, 1]
    assert (drawing[:0].render() == photo.mean((0, 1)).round()).all()
    assert Drawing.from_svg(drawing[:0].to_svg()) == drawing[:0]
    assert Drawing.from_svg(drawing._repr_svg_()) == drawing


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("<text>hello</text>", "<text>"),
        ('<image href="secret.png"/>', "<image>"),
        ('<use href="other.svg#a"/>', "<use>"),
        ("<style>rect {fill: red}</style>", "<style>"),
        ('<rect width="5" height="5"><animate/></rect>', "<animate>"),
        ('<rect width="5" height="5" rx="2"/>', "'rx'"),
        ('<g opacity="0.5"/>', "'opacity'"),
        ('<rect width="5" height="5" style="fill:red"/>', "'style'"),
        ('<rect width="5" height="5" fill="url(#shade)"/>', "url"),
        ('<rect width="5" height="5" fill="#ff000080"/>', "own opacity"),
        ('<rect width="5" height="5" stroke="red"/>', "has a stroke"),
        ('<rect width="50%" height="5"/>', "50%"),
        ('<rect width="5" height="5" transform="skewX(20)"/>', "skewX"),
        ('<rect width="5" height="5" transform="scale(1 2) rotate(30)"/>', "skews"),
        ('<polygon points="0,0 5,0 6,3 5,5 0,5"/>', "four-cornered"),
        ('<path d="M0 0C1 1 2 2 3 0z"/>', "quadratic"),
        ('<path d="M0 0 9 9Q5 5" fill="none" stroke="red"/>', "quadratic"),
        ('<path d="M0 0Q9 9 5 5" fill="none" stroke="red" stroke-width="-3"/>', "negative"),
        ('<path d="m1 1 5 0 0 5z"/>', "triangle"),
        ('<polygon points="0,0 5,0 1e8,3"/>', "too far outside"),
        ('<polygon points="0,0 5,0 1e999,3"/>', "plain numbers"),
        ("<g>" * 5000 + "</g>" * 5000, "nested"),
        ("<rect", "not well-formed"),
    ],
    ids=lambda value: value[:30],
)
def test_what_a_drawing_cannot_hold_is_refused_by_name(body, named):
    with pytest.raises(ValueError, match=named):
        Drawing.from_svg(primitive_svg(body))


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret.txt").write_text("#123456")
    doctype = f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    with pytest.raises(ValueError, match="DOCTYPE"):
        Drawing.from_svg(doctype + primitive_svg("<title>&x;</title>"))


def test_a_drawing_needs_a_background():
    with pytest.raises(ValueError, match="background"):
        Drawing.from_svg('<svg width="9" height="9"><circle r="3"/></svg>')
