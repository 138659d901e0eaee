"""An SVG file's elements, within limits, and each with its CSS applied. Nothing outside the file is opened."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from .svg_values import quoted

MAX_BYTES = 10_000_000  # of the file, and of its attributes once `use` is expanded
MAX_DEPTH = 100
MAX_ELEMENTS = 200_000  # likewise
MAX_MATCHES = 5_000_000  # tries of a CSS selector on an element
FOREIGN = "foreign"  # the tag of an editor's own elements
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_UNSET = "", "null", "undefined"  # as editors write them, and browsers ignore them
_SEARCHING = re.compile(r"[\w\])*]\s+[\w.#\[*:]|:has\(")  # a part of a selector that tries many elements


class _Builder(ElementTree.TreeBuilder):
    """Stops at a limit, before the rest is read."""

    depth = deepest = count = text = 0

    def start(self, tag: str, attributes: dict[str, str]) -> Element:  # type: ignore[override]
        self.depth, self.count, self.text = self.depth + 1, self.count + 1, self.text + _length(attributes)
        self.deepest = max(self.depth, self.deepest)
        _check(self.depth, self.count, self.text)
        tag = tag.removeprefix(_SVG)
        return super().start(FOREIGN if tag.startswith("{") else tag, attributes)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)

    def pi(self, target: str, text: str | None = None) -> Any:
        if target == "xml-stylesheet":
            raise ValueError("it has a style sheet outside the file")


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
        self._by_id = {one.get("id"): one for one in reversed(elements)}
        if any(one.tag == "script" and (one.attrib or (one.text or "").strip()) for one in elements):
            raise ValueError("it has a <script>")
        self._apply(_matcher(self.root, len(elements), builder.deepest))
        self._expanded(self.root, {}, 1)

    def target(self, address: str) -> Element | None:
        """The element that `#id` or `url(#id)` names."""
        found = re.match(r"""(?:url\(\s*["']?)?#([^"')\s]*)""", address)
        if not found:
            raise ValueError(f"it refers to {quoted(address)}, outside the file")
        return self._by_id.get(unquote(found[1]))

    def used(self, use: Element) -> list[Element]:
        """What a <use> shows."""
        address = use.get("href") or use.get(_XLINK)
        if address and self.target(address) is None:
            raise ValueError(f"a <use> names {quoted(address)}, which is not in the file")
        return [one for one in [address and self.target(address)] if isinstance(one, Element)]

    def _apply(self, matcher: cssselect2.Matcher | None) -> None:
        wrappers = cssselect2.ElementWrapper.from_xml_root(self.root).iter_subtree() if matcher else ()
        rules = {one.etree_element: matcher.match(one) for one in wrappers if matcher}
        for element in self.root.iter():
            said = [pair for *_, pseudo, pairs in rules.get(element, ()) if not pseudo for pair in pairs]
            said += _inline(element.get("style", ""))
            pairs = [*element.items(), *((name, value) for _, name, value in sorted(said, key=lambda one: one[0]))]
            element.attrib = {name: text for name, value in pairs if (text := value.strip()) not in _UNSET}

    def _expanded(self, element: Element, known: dict[Element, Any], depth: int) -> tuple[int, int, int]:
        """An element's depth, elements and bytes, with a copy for each `use`. Each element is measured once."""
        how = "with its <use> elements expanded, "
        if element not in known:
            _check(depth, 0, 0, how)
            known[element] = None
            children = self.used(element) if element.tag == "use" else [one for one in element if one.tag != "defs"]
            inside = [self._expanded(child, known, depth + 1) for child in children]
            depths, counts, texts = zip((0, 1, _length(element.attrib)), *inside, strict=True)
            known[element] = 1 + max(depths), sum(counts), sum(texts)
            _check(*known[element], how)
        if known[element] is None:
            raise ValueError("a <use> contains itself")
        return known[element]


def _declarations(content: Any) -> list[tuple[bool, str, str]]:
    found = []
    for one in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if one.type == "declaration":
            found.append((one.important, one.lower_name, tinycss2.serialize(one.value)))
        elif one.type != "error":
            raise ValueError("it has nested CSS rules")
    return found


_inline = lru_cache(1024)(_declarations)


def _rules(sheets: Iterable[Element]) -> Iterator[Any]:
    for sheet in sheets:
        if sheet.get("media", "all") not in ("all", "screen"):
            raise ValueError("it has a <style> for some media only")
        for rule in tinycss2.parse_stylesheet("".join(sheet.itertext()), skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                yield rule
            elif rule.type == "at-rule" and not rule.lower_at_keyword.endswith(("font-face", "keyframes", "charset")):
                raise ValueError(f"it has the CSS rule @{rule.lower_at_keyword}")


def _matcher(root: Element, elements: int, depth: int) -> cssselect2.Matcher | None:
    matcher, tries = None, 0
    for rule in _rules(root.iter("style")):
        matcher, declarations = matcher or cssselect2.Matcher(), _declarations(rule.content)
        text = tinycss2.serialize(rule.prelude).strip()
        for part in text.split(","):
            if not re.fullmatch(r"\s*\w*[.#][\w-]+\s*", part):  # those are looked up
                ways = math.comb(depth + len(_SEARCHING.findall(part)), depth) * elements ** part.count("~")
                tries += elements * ways * (elements if ":nth" in part or "-of-type" in part else 1)
        if tries > MAX_MATCHES:
            raise ValueError(f"its CSS selectors would take over the limit of {MAX_MATCHES:,} tries")
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:
            raise ValueError(f"it has the CSS selector {quoted(text)}") from None
        for selector in selectors:
            matcher.add_selector(selector, declarations)
    return matcher
