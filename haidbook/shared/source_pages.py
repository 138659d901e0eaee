"""A Sphinx extension that puts the source files that a page links to into the book."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_PACKAGES = "haidbook", "haidlib"


def _sources(app: Sphinx) -> dict[str, Path]:
    """Return each source file by its path in the project."""
    files = (path for package in _PACKAGES for path in Path(app.srcdir, package).rglob("*.py"))
    return {path.relative_to(app.srcdir).as_posix(): path for path in files}


def _link_to_pages(app: Sphinx, document: nodes.document) -> None:
    """Make each link to a source file lead to its page. Sphinx would offer the file as a download."""
    for link in list(document.findall(addnodes.download_reference)):
        name = app.env.relfn2path(link["reftarget"], app.env.docname)[0]
        if name.endswith(".py") and name.startswith(_PACKAGES):
            address = app.builder.get_relative_uri(app.env.docname, f"source/{name}")
            link.replace_self(nodes.reference("", "", *link.children, refuri=address, internal=True))


def _pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    for name, path in _sources(app).items():
        code = app.builder.highlighter.highlight_block(path.read_text("utf-8"), "python")  # type: ignore[attr-defined]
        yield f"source/{name}", {"title": name, "body": f"<h1>{escape(name)}</h1>{code}"}, "page.html"


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.connect("doctree-read", _link_to_pages, priority=400)  # before Sphinx collects the downloads
    app.connect("html-collect-pages", _pages)
    return {"parallel_read_safe": True}
