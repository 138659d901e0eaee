"""A Sphinx extension that gives the tables of benchmarks/results their headings in words."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

_HEADINGS = {
    "accuracy": "Accuracy (%)",
    "accuracy_0.4.0": "Accuracy with 0.4.0 (%)",
    "build_again_ms_an_image": "Building again (ms an image)",
    "build_ms_an_image": "Building (ms an image)",
    "bytes_a_shape": "Bytes a shape",
    "cairosvg_a_second": "CairoSVG (images a second)",
    "commands_an_icon": "Commands an icon",
    "constant_a_second": "A ready image (images a second)",
    "error_ratio": "Error (share of 0.4.0's)",
    "export_levels_ms_an_image": "Exporting (ms an image)",
    "float_ms": "Float tensor (ms)",
    "float_ratio": "Float tensor (ratio)",
    "imagenet_core_hours": "ImageNet (core-hours)",
    "imagenet_gb": "ImageNet (GB)",
    "images_a_second": "Images a second",
    "longer_side": "Longer side (pixels)",
    "mb_after_50000_images": "Memory after 50,000 images (MB)",
    "mb_at_the_first_batch": "Memory at the first batch (MB)",
    "ms": "Time (ms)",
    "ms_an_image": "Time (ms an image)",
    "nanosvg_rmse": "NanoSVG's error",
    "open_seconds": "Opening (seconds)",
    "our_rmse": "Our error",
    "ours_a_second": "HAID (images a second)",
    "ours_images_a_second": "Ours (images a second)",
    "ours_ms": "Ours (ms)",
    "peak_mb": "Peak memory (MB)",
    "percent_in_network": "Time in the network (%)",
    "percent_of_constant_batch": "Share of a constant batch's speed (%)",
    "pillow_ms": "Pillow (ms)",
    "pillow_ratio": "Pillow (ratio)",
    "primitive_seconds": "Primitive (seconds)",
    "psnr": "PSNR (dB)",
    "psnr_db": "PSNR (dB)",
    "rmse_between": "RMSE between the two",
    "speed_up": "Times as fast",
    "store_mb": "Store (MB)",
    "svg_images_a_second": "From SVG files (images a second)",
    "times_0.4.0": "Times as fast as 0.4.0",
    "times_skia": "Times as fast as Skia",
    "times_the_usual": "Times as fast as the usual pipeline",
    "uint8_ms": "uint8 tensor (ms)",
    "uint8_ratio": "uint8 tensor (ratio)",
    "validation": "Validation accuracy (%)",
    "worst_pixels": "Farthest move (pixels)",
}
_NAMES = "haidlib", "picosvg", "svgelements", "kB"  # that keep their small letter


def _in_words(column: str) -> str:
    """Return a column's heading."""
    words = _HEADINGS.get(column, column.replace("_", " "))
    return words if words.startswith(_NAMES) else words[0].upper() + words[1:]


def _reword(app: Sphinx, document: nodes.document) -> None:
    for table in document.findall(nodes.table):
        if "benchmark" in table["classes"]:
            for text in list(table.next_node(nodes.thead).findall(nodes.Text)):
                text.parent.replace(text, nodes.Text(_in_words(text.astext())))


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.connect("doctree-read", _reword)
    return {"parallel_read_safe": True}
