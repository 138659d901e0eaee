"""A data set's images at their own sizes, rendered once."""

import tempfile
from itertools import accumulate
from typing import Any

import numpy as np
import torch

from ..home import home
from ..parallel import in_order, threads
from .hardware import device

_CHUNK = 64  # images that a thread renders at a time


class ImageCache:
    """All images in one memory-mapped uint8 buffer, `pixels`. A training moves it to the GPU if there is room."""

    def __init__(self, dataset: Any) -> None:
        def render(start: int) -> list[tuple[np.ndarray, int]]:
            pairs = (dataset[index] for index in range(start, min(start + _CHUNK, len(dataset))))
            return [(np.asarray(image), label) for image, label in pairs]

        labels: list[int] = []
        self.shapes, self.offsets, count = [], [0], torch.get_num_threads()
        home().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home()) as file, threads(count) as pool:
            for chunk in in_order(pool, render, range(0, len(dataset), _CHUNK), 2 * count):
                for pixels, label in chunk:
                    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
                        raise ValueError(f"image {len(labels)} is {pixels.dtype} {pixels.shape}, not 8-bit RGB")
                    self.offsets.append(self.offsets[-1] + file.write(pixels.tobytes()))
                    self.shapes.append(pixels.shape)
                    labels.append(label)
            file.flush()
            self.pixels = torch.from_numpy(np.memmap(file, np.uint8, "r+"))
        self.labels = torch.tensor(labels, device=device())

    def __len__(self) -> int:
        return len(self.shapes)

    def batch(self, indices: torch.Tensor) -> list[torch.Tensor]:
        """Return the images at these indices, on the device, each (3, height, width)."""
        chosen, pixels = indices.tolist(), self.pixels
        starts = [self.offsets[index] for index in chosen]
        if pixels.device.type != device().type:  # one transfer for all
            parts = [pixels[self.offsets[index] : self.offsets[index + 1]] for index in chosen]
            *starts, total = accumulate(map(len, parts), initial=0)
            staged = torch.empty(total, dtype=torch.uint8, pin_memory=torch.cuda.is_available())
            pixels = torch.cat(parts, out=staged).to(device(), non_blocking=True)
        places = zip((self.shapes[index] for index in chosen), starts, strict=True)
        return [pixels.as_strided((3, height, width), (1, 3 * width, 3), start) for (height, width, _), start in places]
