"""A Sphinx extension that links a term to the glossary where a page introduces it, which is in italics."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode


def _link_terms(app: Sphinx, document: nodes.document, page: str) -> None:
    objects = app.env.get_domain("std").get_objects()
    unlinked = {name.lower(): (glossary, anchor) for name, _, kind, glossary, anchor, _ in objects if kind == "term"}
    for italics in list(document.findall(nodes.emphasis)):
        word = italics.astext().lower()
        term = word if word in unlinked else word.removesuffix("s")
        if term in unlinked and isinstance(italics.parent, nodes.paragraph | nodes.caption):
            italics.replace_self(make_refnode(app.builder, page, *unlinked.pop(term), italics.deepcopy()))


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.connect("doctree-resolved", _link_terms)
    return {"parallel_read_safe": True}
