"""Tables and text that look alike in every chapter. Each table names the data behind it."""

import base64
import inspect
from collections.abc import Callable, Mapping
from html import escape

import pandas as pd
from IPython.display import HTML, Markdown, display

from haidlib.study.intervals import Level, ordered
from haidlib.study.results import Run

from .descriptions import data_caption


def level_name(level: Level) -> str:
    """Return a level as a label."""
    return level if isinstance(level, str) else f"{level:,.0f} shape{'' if level == 1 else 's'}"


def span(values: pd.Series, form: str) -> str:
    """Say the range of some numbers in a format such as ".1f", or one number if both ends read the same."""
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))


def show_text(text: str) -> None:
    """Show a paragraph with numbers or names from a run in it. It stays plain text."""
    display(HTML(f"<p>{escape(text)}</p>"))


def show_markdown(text: str) -> None:
    """Show Markdown of our own. Names that come from a user belong in `show_text`."""
    display(Markdown(text))


def show_source(*functions: Callable) -> None:
    """Show the source of functions that belong to a chapter's method, but that other chapters import too."""
    source = "\n\n".join(map(inspect.getsource, functions))
    show_markdown(f"```python\n{source}```")


def show_download(page: str, name: str, words: str) -> None:
    """Show a link that saves an HTML page."""
    address = f"data:text/html;base64,{base64.b64encode(page.encode()).decode()}"
    display(HTML(f'<p><a download="{escape(name)}" href="{address}">{escape(words)}</a></p>'))


def show_table(table: pd.DataFrame, source: Run | str) -> None:
    """Show a table, whose cells stay text. `source` is the run, or the name of the data, that it comes from."""
    html = table.to_html(index=False, border=0, justify="left", na_rep="")
    display(HTML(f'{html}<p class="data-source">{escape(data_caption(source))}</p>'))


def with_intervals(rows: pd.DataFrame, measure: str, digits: int = 1) -> pd.Series:
    """Return a measure and its interval as text, by level."""
    bounds = rows.set_index("level")[[measure, f"{measure}_low", f"{measure}_high"]].dropna(subset=measure)
    forms = ("{:.{n}f}" + " ({:.{n}f} to {:.{n}f})" * known for known in bounds.notna().all(axis=1))
    texts = [form.format(*values, n=digits) for form, values in zip(forms, bounds.to_numpy(), strict=True)]
    return pd.Series(texts, bounds.index, object)


def show_by_level(
    columns: Mapping[str, pd.Series], source: Run | str, heading: str = "Level", name: Callable = level_name
) -> None:
    """Tabulate columns of text, with a row for each level."""
    table = pd.DataFrame(columns, index=ordered([level for column in columns.values() for level in column.index]))
    show_table(table.rename(index=name).reset_index(names=heading), source)
