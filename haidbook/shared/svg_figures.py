"""Graphics as pictures and animations in a page."""

import io
from collections.abc import Iterable
from html import escape

import cairosvg
import IPython.display
from PIL import Image

from haidlib.study.results import Run

from .descriptions import data_caption


def rendered(svg: str, size: int = 192) -> Image.Image:
    """Render an SVG text that haidlib wrote, on white."""
    png = cairosvg.svg2png(svg.encode(), output_width=size, output_height=size, background_color="white")
    return Image.open(io.BytesIO(png)).convert("RGB")


def show_animation(svgs: Iterable[str], source: Run | str) -> None:
    """Show frames as a GIF that runs there and back, and rests at both ends. `source` names their data."""
    frames = [rendered(svg, 256) for svg in svgs]
    pauses = [700, *[70] * (len(frames) - 2)] * 2
    frames[0].save(file := io.BytesIO(), "GIF", append_images=frames[1:] + frames[-2:0:-1], duration=pauses, loop=0)
    IPython.display.display(IPython.display.Image(file.getvalue(), format="gif"))
    IPython.display.display(IPython.display.HTML(f'<p class="data-source">{escape(data_caption(source))}</p>'))
