"""Awkward SVG files, each beside a plain one that shows the same."""


def svg(body, head='viewBox="0 0 100 100"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {head}>{body}</svg>'


def square(x, y, side, paint=""):
    return f'<path d="M{x} {y}h{side}v{side}h-{side}z" {paint}/>'


SQUARE = square(20, 20, 40)
ROUNDED = '<path d="M40 20H60A20 20 0 0 1 80 40V60A20 20 0 0 1 60 80H40A20 20 0 0 1 20 60V40A20 20 0 0 1 40 20Z"/>'
PEN = 'fill="none" stroke="red" stroke-width="8"'
_BODIES = {
    "minified": (
        '<path d="M10.5.5h9l.5.5v40a20 20 0 0120 20l-3e1-1z"/>',
        '<path d="M 10.5 0.5 L 19.5 0.5 L 20 1 L 20 41 A 20 20 0 0 1 40 61 L 10 60 Z"/>',
    ),
    "leading zeros": ('<path d="M020 020H060V060H020Z"/>', SQUARE),
    "an arc without a radius": ('<path d="M20 20A0 5 0 0 1 60 20V60H20z"/>', SQUARE),
    "going on after Z": ('<path d="M20 20H60V60ZV60H60Z"/>', '<path d="M20 20H60V60ZM20 20V60H60Z"/>'),
    "smooth curves": (f'<path d="M10 50Q30 5 50 50T90 50" {PEN}/>', f'<path d="M10 50Q30 5 50 50Q70 95 90 50" {PEN}/>'),
    "nested transforms": (
        f'<g transform="translate(60,20)"><g transform="rotate (90)scale(2)">{square(0, 0, 20)}</g></g>',
        SQUARE,
    ),
    "a transform's origin": (f'<g style="transform:scale(2);transform-origin:center">{square(35, 35, 20)}</g>', SQUARE),
    "a squashed pen": ('<path d="M5 40H15" transform="scale(4 1)" stroke="black" stroke-width="40"/>', SQUARE),
    "rounded corners": ('<rect x="20" y="20" width="60" height="60" ry="20"/>', ROUNDED),
    "units": ('<rect x="20%" y="15pt" width="2.5em" height="40px"/>', SQUARE),
    "a polygon": ('<polygon points="20,20 60,20\n60,60 20,60"/>', SQUARE),
    "use before defs": (
        f'<use href="#a" x="10" y="10" fill="black"/><defs><g id="a">{square(10, 10, 40)}</g></defs>',
        SQUARE,
    ),
    "a symbol": (
        f'<symbol id="a" viewBox="5 5 2 2">{square(5, 5, 2)}</symbol><use '
        'xlink:href="#a" x="10" y="20" width="60" height="40"/>',
        SQUARE,
    ),
    "an inner svg": (
        f'<svg x="20" y="20" width="40" height="90" '
        f'viewBox="0 0 1 1" preserveAspectRatio="xMinYMin">{square(0, 0, 1)}</svg>',
        SQUARE,
    ),
    "the cascade": (
        "<style>#a{fill:blue} g>.b{fill:green!important} .b{fill:red} .gone{display:none}</style><g>"
        + square(20, 20, 40, 'id="a" class="b" style="fill:pink"')
        + square(0, 0, 99, 'class="gone"')
        + "</g>",
        square(20, 20, 40, 'fill="green"'),
    ),
    "currentColor": (
        f'<g color="hsl(240,100%,50%)" fill="currentColor">{SQUARE}</g>',
        square(20, 20, 40, 'fill="blue"'),
    ),
    "alpha in a colour": (square(20, 20, 40, 'fill="#ff000080"'), square(20, 20, 40, 'fill="red" fill-opacity=".502"')),
    "visibility": (
        '<g visibility="hidden">' + square(0, 0, 9) + square(20, 20, 40, 'visibility="visible"') + "</g>",
        SQUARE,
    ),
    "an editor's leftovers": (
        '<i:view xmlns:i="urn:i"/><linearGradient id="g"/><text display="none">a</text>'
        + square(20, 20, 40, 'stroke="null" fill=""'),
        SQUARE,
    ),
    "a clip that cuts nothing": (
        f'<clipPath id="c">{square(10, 10, 60)}</clipPath><g clip-path="url(#c)">{SQUARE}</g>',
        SQUARE,
    ),
    "a translucent group": (
        f'<g opacity=".5">{SQUARE}{square(30, 30, 20)}</g>',
        square(20, 20, 40, 'fill-opacity=".5"'),
    ),
    "the stroke first": (
        square(20, 20, 40, 'stroke="red" stroke-width="8" paint-order="stroke"'),
        square(20, 20, 40, PEN) + SQUARE,
    ),
    "dashes": (
        f'<path d="M45 10H5" transform="scale(2)" stroke-dasharray="10 25" {PEN}/>',
        '<path d="M90 12H70V28H90ZM20 12H10V28H20Z" fill="red"/>',
    ),
    "a hole": ('<path d="M10 10V90H90V10ZM20 20H60V60H20Z"/>', square(10, 10, 80) + square(20, 20, 40, 'fill="white"')),
    "an even-odd hole": (
        '<path d="M10 10H90V90H10ZM20 20H60V60H20Z" fill-rule="evenodd"/>',
        square(10, 10, 80) + square(20, 20, 40, 'fill="white"'),
    ),
    "no hole": ('<path d="M10 10H90V90H10ZM20 20H60V60H20Z"/>', square(10, 10, 80)),
    "a variable": (
        '<g style="--a:black">' + square(20, 20, 40, 'fill="var(--a,red)" stroke="var(--b,none)"') + "</g>",
        SQUARE,
    ),
    "a copy has no ancestors": (
        f'<style>defs path{{fill:red}}use{{width:1px}}</style><defs><g id="a">{SQUARE}</g></defs><use href="#a"/>',
        SQUARE,
    ),
    "ems of the parent": (
        '<g font-size=".5em" stroke-width="5em"><path font-size="1" d="M20 40H60" stroke="black"/></g>',
        SQUARE,
    ),
    "a copy is no root": (
        f'<style>:root{{--A:red}}</style><defs><g id="a" fill="var(--A)">{SQUARE}</g></defs>'
        '<use href="#a" style="--A:black;--a:blue;transform:rotate(30)"/>',
        SQUARE,
    ),
    "a huge arc": ('<circle cx="-19950" cy="-59950" r="63245.553"/>', '<path d="M0 0H100V33.31L50 50L0 66.64Z"/>'),
    "a short last line": (
        '<path d="M20 40H60l.1.05" stroke="black" stroke-width="40" fill="none"/>',
        '<path d="M20 40L60 40L60.1 40.05" stroke="black" stroke-width="40" fill="none"/>',
    ),
    "a fill that is clipped to an outline": (
        '<clipPath id="c"><path d="M5 5H45V45H5ZM10 10H30V30H10Z" clip-rule="evenodd"/></clipPath>'
        f'<g clip-path="url(#c)" transform="scale(2)">{square(0, 0, 50)}</g>',
        square(10, 10, 80) + square(20, 20, 40, 'fill="white"'),
    ),
    "a fill that is clipped to itself": (
        '<clipPath id="c"><use href="#a"/></clipPath>'
        '<g clip-path="url(#c)"><path id="a" d="M10 10V90H90V10ZM20 20H60V60H20Z"/></g>',
        square(10, 10, 80) + square(20, 20, 40, 'fill="white"'),
    ),
    "a hundred paths": ("".join(square(n % 10 * 10, n // 10 * 10, 10) for n in range(100)), square(0, 0, 100)),
}
CASES = {name: (svg(awkward), svg(plain)) for name, (awkward, plain) in _BODIES.items()} | {
    "a negative origin": (svg(square(-30, -30, 40), 'viewBox="-50,-50,100,100"'), svg(SQUARE)),
    "no viewBox": (svg(square(19.2, 19.2, 38.4), 'width="25.4mm" height="1in"'), svg(SQUARE)),
    "another shape than its viewBox": (
        svg(square(20, -10, 40), 'width="50" height="50" viewBox="0 0 100 40"'),
        svg(SQUARE),
    ),
    "rems of the root": (
        svg(
            '<g font-size="50"><rect x="1rem" y="2REM" width="4rem" height="4rem" '
            'style="transform:translate(1rem)"/></g>',
            'viewBox="0 0 100 100" style="font-size:.625rem"',
        ),
        svg(SQUARE),
    ),
    "a size in the root's ems": (svg(square(10, 10, 20), 'width="5em" height="5rem" font-size="10"'), svg(SQUARE)),
    "the font shorthand": (
        svg('<rect x="1em" y="1em" width="2em" height="2em" font-size="5" style="font:bold 20px/2 serif"/>'),
        svg(SQUARE),
    ),
    "Iconify's full turn": (svg(SQUARE, 'viewBox="0 0 100 100" style="transform:rotate(360deg)"'), svg(SQUARE)),
    "entities": (
        '<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY ink "black">]>' + svg(square(20, 20, 40, 'fill="&ink;"')),
        svg(SQUARE),
    ),
}

STOPS = '<stop stop-color="red"/><stop offset="1" stop-color="blue"/>'
FILLED = square(20, 20, 40, 'fill="url(#g)"')
BLOB = 'd="M10 60C0 -20 120 0 80 70S20 90 10 60Z"'


def linear(attributes="", stops=STOPS, name="g"):
    return f'<linearGradient id="{name}" {attributes}>{stops}</linearGradient>'


def radial(attributes="", stops=STOPS, name="g"):
    return f'<radialGradient id="{name}" {attributes}>{stops}</radialGradient>'


_GRADIENTS = {
    "the box of a curve": linear('y2="1"') + f'<path {BLOB} fill="url(#g)" transform="rotate(15 50 50)"/>',
    "two boxes": linear() + f'<g fill="url(#g)">{SQUARE}{square(65, 5, 30)}</g>',
    "user space": linear('gradientUnits="userSpaceOnUse" x1="25%" x2="3em" y2="20%"') + FILLED,
    "a gradient's transform": radial('gradientTransform="rotate(30)scale(1 .5)"') + f'<path {BLOB} fill="url(#g)"/>',
    "a transform from CSS": linear('style="transform:rotate(90deg)"') + FILLED,
    "a focus": radial('cx=".6" fx=".3" fr="10%"') + FILLED,
    "reflected": linear('x2=".3" spreadMethod="reflect"') + FILLED,
    "repeated": radial('r=".22" spreadMethod="repeat"') + FILLED,
    "inherited": linear('xlink:href="#h" x2="40"', "")
    + radial('href="#i" gradientUnits="userSpaceOnUse"', "", "h")
    + linear('x1="30" x2="90" spreadMethod="reflect"', name="i")
    + FILLED,
    "an inherited centre": radial('href="#h" cy=".3"', "") + radial('cx=".2"', name="h") + FILLED,
    "a circle of templates": linear('href="#h"', "") + linear('href="#g"', name="h") + FILLED,
    "translucent stops": linear("", '<stop stop-color="#f008" stop-opacity=".5"/><stop offset="1"/>')
    + square(20, 20, 40, 'fill="url(#g)" fill-opacity=".8" opacity=".9"'),
    "stops out of order": linear("", '<stop offset="-1"/><stop offset="50%" stop-color="red"/>' + STOPS) + FILLED,
    "stops with CSS": "<style>.a{stop-color:var(--a)} stop+stop{stop-color:currentColor}</style>"
    + '<defs color="green" style="--a:orange">'
    + linear("", '<stop class="a" stop-color="red"/><stop offset="1" style="stop-opacity:.7"/>')
    + f'</defs><g color="red">{FILLED}</g>',
    "stops that inherit": linear('stop-color="red"', '<stop/><stop offset="1" stop-color="inherit"/>') + FILLED,
    "a stretched stroke": linear()
    + radial(name="h")
    + f'<path {BLOB} fill="url(#h)" stroke="url(#g)" stroke-width="12" transform="matrix(.9 .2 0 .5 5 9)"/>',
    "a stroke first": linear()
    + square(20, 20, 40, 'fill="url(#g)" stroke="url(#g)" stroke-width="9" paint-order="stroke"'),
    "in a symbol": linear('gradientUnits="userSpaceOnUse" x2="4"')
    + f'<symbol id="a" viewBox="0 0 4 4">{square(1, 1, 2)}</symbol><use href="#a" x="9" width="60" fill="url(#g)"/>',
    "one stop": linear("", '<stop stop-color="red" stop-opacity=".5"/>') + FILLED,
    "no stops": linear("", "") + square(20, 20, 40, 'fill="url(#g) red" stroke="black"'),
    "no length": linear('x2="0"') + FILLED,
    "no radius": radial('r="0"') + FILLED,
    "a box without area": linear() + '<path d="M9 50H90" stroke="url(#g) green" stroke-width="9"/>',
    "a missing gradient": square(20, 20, 40, 'fill="url(#g) green" stroke="url(#g)" stroke-width="9"'),
}
GRADIENTS = {name: svg(body) for name, body in _GRADIENTS.items()} | {
    "a moved canvas": svg(radial() + FILLED, 'width="30" height="30" viewBox="10 15 70 70"')
}
