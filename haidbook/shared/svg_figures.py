"""Graphics as pictures and animations in a page."""

import io
from collections.abc import Iterable

import cairosvg
import IPython.display
from PIL import Image


def rendered(svg: str, size: int = 192) -> Image.Image:
    """One of our SVG texts, on white."""
    png = cairosvg.svg2png(svg.encode(), output_width=size, output_height=size, background_color="white")
    return Image.open(io.BytesIO(png)).convert("RGB")


def show_animation(svgs: Iterable[str]) -> None:
    """Show frames as a GIF that runs there and back, and rests at both ends."""
    frames = [rendered(svg, 256) for svg in svgs]
    pauses = [700, *[70] * (len(frames) - 2)] * 2
    frames[0].save(file := io.BytesIO(), "GIF", append_images=frames[1:] + frames[-2:0:-1], duration=pauses, loop=0)
    IPython.display.display(IPython.display.Image(file.getvalue(), format="gif"))
