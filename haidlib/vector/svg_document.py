"""Parsing an SVG file within limits, and applying its CSS. Nothing outside the file is opened."""

import re
from copy import deepcopy
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from . import svg_css
from .svg_values import quoted

MAX_BYTES = 10_000_000  # of the file, and of its attributes once `use` is expanded
MAX_DEPTH = 100
MAX_ELEMENTS = 200_000  # also once `use` is expanded
FOREIGN = "foreign"  # the tag of an editor's own elements
_ACTIVE = {"script", "animate", "animateColor", "animateMotion", "animateTransform", "set"}
_HTML_STYLE = "{http://www.w3.org/1999/xhtml}style"
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"


class _Builder(ElementTree.TreeBuilder):
    """A tree builder that stops at a limit of depth or size, before the rest of the file is read."""

    depth = deepest = count = text = 0

    def start(self, tag: str, attributes: dict[str, str]) -> Element:  # type: ignore[override]
        self.depth, self.count, self.text = self.depth + 1, self.count + 1, self.text + _length(attributes)
        self.deepest = max(self.depth, self.deepest)
        _check(self.depth, self.count, self.text)
        tag = "style" if tag == _HTML_STYLE else tag.removeprefix(_SVG)
        return super().start(FOREIGN if tag.startswith("{") else tag, attributes)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)

    def pi(self, target: str, text: str | None = None) -> Any:
        if target == "xml-stylesheet":
            raise ValueError("it has a style sheet outside the file")


def _href(element: Element) -> str:
    return (element.get("href") or element.get(_XLINK) or "").strip()


def _length(attributes: dict[str, str]) -> int:
    return sum(map(len, attributes.values()))


def _check(depth: int, elements: int, text: int, how: str = "") -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"{how}it is nested deeper than the limit of {MAX_DEPTH} elements")
    if elements > MAX_ELEMENTS:
        raise ValueError(f"{how}it is over the limit of {MAX_ELEMENTS:,} elements")
    if text > MAX_BYTES:
        raise ValueError(f"{how}it is over the limit of {MAX_BYTES:,} bytes")


class Document:
    """The tree of an SVG. Each element's attributes include what its style and the style sheets say."""

    def __init__(self, text: str | bytes) -> None:
        _check(0, 0, len(text))
        builder = _Builder()
        self.root = ElementTree.fromstring(text.lstrip(), ElementTree.XMLParser(target=builder))
        if self.root.tag != "svg":
            raise ValueError("it does not start with SVG's <svg>")
        elements = list(self.root.iter())
        self._parents = {child: one for one in elements for child in one}
        self._by_id = {one.get("id"): one for one in reversed(elements)}
        for one in (one for one in elements if one.tag in _ACTIVE):
            if one.tag != "script" or "".join(one.itertext()).strip() or {"href", _XLINK} & set(one.attrib):
                raise ValueError(f"it has a <{one.tag}>; animations and scripts cannot be represented")
        self._copies: dict[Element, Element] = {}
        reached: dict[Element, Any] = {}
        self._expanded(self.root, reached, 1)
        if rules := svg_css.matcher(self.root, builder.deepest):  # no selector sees the ancestors of what a <use> shows
            shown = {target for one in reached if one.tag == "use" for target in self.used(one)}
            self._copies = {target: deepcopy(target) for target in shown}
        for top in self.root, *self._copies.values():
            svg_css.apply(top, rules, top is self.root)

    def target(self, address: str) -> Element | None:
        """Return the element that `#id` or `url(#id)` names, if the file has it."""
        found = re.match(r"""(?:url\(\s*["']?)?#([^"')\s]*)""", address, re.IGNORECASE)
        if not found:
            raise ValueError(f"it refers to {quoted(address)}, outside the file")
        return self._by_id.get(unquote(found[1]))

    def linked(self, element: Element) -> Element | None:
        """Return the element that this one's `href` names, if the file has it."""
        return self.target(address) if (address := _href(element)) else None

    def lineage(self, element: Element) -> list[Element]:
        """Return an element's ancestors, from the outermost on, and then the element."""
        return [*self.lineage(self._parents[element]), element] if element in self._parents else [element]

    def used(self, use: Element) -> list[Element]:
        """Return the element that a <use> shows, in a list that is empty if it names none."""
        if not (address := _href(use)):
            return []
        if (target := self.target(address)) is None:
            raise ValueError(f"a <use> names {quoted(address)}, which is not in the file")
        return [self._copies.get(target, target)]

    def _expanded(self, element: Element, known: dict[Element, Any], depth: int) -> tuple[int, int, int]:
        """Return an element's depth, number of elements and bytes, counting a copy for each <use>."""
        how = "with its <use> elements expanded, "
        if element not in known:
            _check(depth, 0, 0, how)
            known[element] = None
            children = self.used(element) if element.tag == "use" else [one for one in element if one.tag != "defs"]
            inside = [self._expanded(child, known, depth + 1) for child in children]
            depths, counts, texts = zip((0, 1, _length(element.attrib)), *inside, strict=True)
            known[element] = 1 + max(depths), sum(counts), sum(texts)
            _check(1 + max(depths), sum(counts), sum(texts), how)
        if known[element] is None:
            raise ValueError("a <use> contains itself")
        return known[element]
