"""Independent answers that several tests compare with."""

import io
import signal

import cairosvg
import numpy as np
from PIL import Image


def cairo(svg, **options):
    return np.asarray(Image.open(io.BytesIO(cairosvg.svg2png(svg.encode(), **options))).convert("RGB"))


def rmse(a, b):
    assert np.shape(a) == np.shape(b)
    return float(np.sqrt(np.mean((np.asarray(a, float) - np.asarray(b)) ** 2)))


def psnr(a, b):
    return 20 * np.log10(255 / max(rmse(a, b), 1e-9))


def hear_ctrl_c():
    """For a child process: a shell has background jobs ignore SIGINT, and they pass that on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
