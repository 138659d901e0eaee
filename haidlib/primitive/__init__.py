"""Image to shapes, and shapes to pixels or SVG. It needs NumPy, Numba and Pillow only."""
