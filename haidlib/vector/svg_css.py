"""Moving an SVG's CSS into its elements' attributes. tinycss2 reads it, and cssselect2 matches it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from .gradients import GEOMETRY
from .svg_values import quoted

MAX_MATCHES = 5_000_000  # tries of a selector on an element
_UNSET = "", "null", "undefined"  # as editors write them, and browsers ignore them
_NEVER_CSS = {"x1", "y1", "x2", "y2", "points", "href"}
_NOT_FOR_VIEWPORTS = _NEVER_CSS | {"x", "y", "width", "height"}
_DESCENDANT_STEP = re.compile(r"[\w\])*]\s+[\w.#\[*:]")  # a step to any ancestor
_WITH_SIBLINGS = re.compile(r"~(?!=)|:nth|-of-type|:has")


class _Declaration(NamedTuple):
    important: bool
    name: str
    value: str


def _declarations(content: Any) -> list[_Declaration]:
    found: list[_Declaration] = []
    for one in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if one.type == "declaration":
            name, value = one.lower_name.removeprefix("-webkit-"), tinycss2.serialize(one.value).strip()
            name = one.name if name.startswith("--") else name
            if name == "font":  # of all that this shorthand sets, only the size matters
                sizes = (token.serialize() for token in one.value if token.type in ("dimension", "percentage"))
                name, value = "font-size", next(sizes, value)
            is_second_colour = value.startswith("color(") and found and found[-1].name == name  # Figma gives sRGB first
            if not is_second_colour and not any(map(_lacks_unit, one.value)):
                found.append(_Declaration(one.important, name, value))
        elif one.type != "error":
            raise ValueError("it has nested CSS rules")
    return found


def _lacks_unit(token: Any) -> bool:
    """Return whether a transform has a length or angle without a unit, which CSS forbids and attributes allow."""
    is_move = token.type == "function" and token.lower_name.startswith(("translate", "rotate", "skew"))
    return (
        is_move
        and token.lower_name != "rotate3d"
        and any(one.type == "number" and one.value for one in token.arguments)
    )


_inline = lru_cache(1024)(_declarations)


def _rules(sheets: Iterable[Element]) -> Iterator[Any]:
    for sheet in (sheet for sheet in sheets if sheet.get("type", "").lower() in ("", "text/css")):
        if sheet.get("media", "all") not in ("all", "screen", ""):
            raise ValueError("it has a <style> for some media only")
        for rule in tinycss2.parse_stylesheet("".join(sheet.itertext()), skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                yield rule
            elif rule.type == "at-rule" and not _has_no_effect(rule):
                raise ValueError(f"it has the CSS rule @{rule.lower_at_keyword}")


def _has_no_effect(rule: Any) -> bool:
    """Return whether an at-rule leaves the picture unchanged on a screen with a light colour scheme."""
    condition = "".join(tinycss2.serialize(rule.prelude).split())
    is_unused = rule.lower_at_keyword.endswith(("font-face", "keyframes", "charset"))
    return is_unused or condition in ("print", "(prefers-color-scheme:dark)")


def matcher(root: Element, depth: int) -> cssselect2.Matcher | None:
    """Return a matcher of a document's CSS rules, if it has any. Its `depth` bounds the cost of matching."""
    if not (rules := list(_rules(root.iter("style")))):
        return None
    elements, found, tries = list(root.iter()), cssselect2.Matcher(), 0
    keys = Counter(key for one in elements for key in (None, one.tag, one.get("id"), *one.get("class", "").split()))
    for rule in rules:
        text, declarations = tinycss2.serialize(rule.prelude).strip(), _declarations(rule.content)
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:
            raise ValueError(f"it has the CSS selector {quoted(text)}") from None
        ways = max(math.comb(depth, min(len(_DESCENDANT_STEP.findall(part)), depth // 2)) for part in text.split(","))
        ways *= len(elements) ** min(max(len(_WITH_SIBLINGS.findall(part)) for part in text.split(",")), 4)
        for selector in selectors:
            tries += keys[selector.id or selector.class_name or selector.local_name] * (ways + len(declarations))
            found.add_selector(selector, declarations)
        if tries > MAX_MATCHES:
            raise ValueError(f"its CSS selectors would take over the limit of {MAX_MATCHES:,} tries")
    return found


def apply(top: Element, rules: cssselect2.Matcher | None, is_root: bool) -> None:
    """Set the attributes of each element under `top` to the values that win the CSS cascade."""
    matched = {}
    if rules:
        (holder := Element("")).append(top)  # so that a copy is no :root
        matched = {
            one.etree_element: rules.match(one)
            for one in cssselect2.ElementWrapper.from_xml_root(top if is_root else holder).iter_subtree()
        }
    for element in top.iter():
        declared = [one for *_, pseudo, some in matched.get(element, ()) if not pseudo for one in some]
        declared = sorted(declared + _inline(element.get("style", "")), key=lambda one: one.important)
        is_viewport = element.tag in ("use", "symbol", "svg") and not (is_root and element is top)
        ignored = _NOT_FOR_VIEWPORTS if is_viewport else _NEVER_CSS
        renamed = {"transform": "gradientTransform"} if element.tag in GEOMETRY else {}
        pairs = [
            *element.items(),
            *((renamed.get(name, name), value) for _, name, value in declared if name not in ignored),
        ]
        element.attrib = {name: text for name, value in pairs if (text := value.strip()) not in _UNSET}
