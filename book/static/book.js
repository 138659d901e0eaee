// What the theme lacks on small screens and in its search. This runs before the theme's own deferred scripts.
"use strict";

/** The theme binds only the first menu and Contents buttons, which are in the header that book.css hides. */
function removeHiddenButtons() {
  for (const button of document.querySelectorAll(".bd-header .sidebar-toggle")) button.remove();
}

/** Open a figure at its full size, in a dialog that scrolls. */
function enlarge(image) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged", ariaLabel: image.alt });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  dialog.append(close, Object.assign(new Image(), { src: image.src, alt: image.alt }));
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
}

function makeFiguresEnlarge() {
  for (const image of document.querySelectorAll(".cell_output > img, article figure > img")) {
    const button = Object.assign(document.createElement("button"), { className: "enlarge", title: "Enlarge" });
    button.onclick = () => enlarge(image);
    image.replaceWith(button);
    button.append(image);
  }
}

/** Say so above each table that is wider than the page. */
function markTablesThatScroll() {
  for (const table of document.querySelectorAll("article table:not(.findings)")) {
    const hint = Object.assign(document.createElement("p"), { className: "scrolls", hidden: true });
    hint.textContent = "Scroll sideways for more columns →";
    table.before(hint);
    new ResizeObserver(() => (hint.hidden = table.scrollWidth <= table.clientWidth + 1)).observe(table);
  }
}

/** Take a result's snippet from the article alone, and rank first the pages whose sidebar title has the query. */
function improveSearch() {
  const textOf = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll(".bd-header-article, .onlyprint, .cell_input")) part.remove();
    return textOf(page.documentElement.outerHTML, anchor);
  };
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();
  const links = [...document.querySelectorAll(".bd-docs-nav a")];
  const named = links.filter((link) => link.textContent.toLowerCase().includes(query));
  const pages = new Set(named.map((link) => link.getAttribute("href")));
  Scorer.score = ([page, , , , score]) => score + (pages.has(`${page}.html`) ? 100 : 0);
}

removeHiddenButtons();
makeFiguresEnlarge();
markTablesThatScroll();
if (typeof Search !== "undefined") improveSearch();
