"""Drawing with shapes as a torchvision transform. It needs the `torch` extra."""

import random
from collections.abc import Iterable
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2

from .primitive.fit import fit
from .primitive.images import RangeError
from .primitive.kinds import Mode
from .primitive.settings import Settings, parse_levels


class RandomAbstraction(v2.Transform):
    """Replace an image with a drawing of it, at a random level.

    It takes Pillow images, and tensors (..., channels, height, width) of uint8, uint16 or floats from 0 to 1. They may
    be grey or RGB, and an alpha channel is kept. Each image of a batch gets its own level, and a video one for all its
    frames. The size, type and device stay the same, and boxes, masks and labels are left alone. The random choices
    follow torch's seed. Put it after resizing and cropping, where it is fastest, and before `Normalize`.

    Args:
        levels: the numbers of shapes, of which each image gets one.
        p: the probability that an image is drawn. Otherwise it stays as it is.
        mode: the kinds of shape, as in :func:`haidlib.fit`.
        effort: "fast", "best" or "primitive", as in :func:`haidlib.fit`.

    Example:
        >>> import torch
        >>> from haidlib.transforms import RandomAbstraction
        >>> RandomAbstraction(levels=[10, 100], p=1)(torch.rand(4, 3, 32, 48)).shape
        torch.Size([4, 3, 32, 48])
    """

    def __init__(
        self, levels: int | Iterable[int] = (10, 30, 100), p: float = 0.5, mode: Mode = 0, effort: str = "fast"
    ) -> None:
        super().__init__()
        if not (isinstance(p, Real) and 0 <= p <= 1):
            raise ValueError(f"p is a probability from 0 to 1, not {p!r}")
        Settings.parse(mode, effort)
        self.levels: list[int] = parse_levels(levels)
        self.p: float = float(p)
        self.mode: Mode = mode
        self.effort: str = effort

    def make_params(self, flat_inputs: list[Any]) -> dict[str, Any]:
        """Take one number from torch's generator.

        Args:
            flat_inputs: the parts of a sample.

        Returns:
            The seed of all choices for this sample.
        """
        return {"seed": torch.randint(2**62, ()).item()}

    def transform(self, inpt: Any, params: dict[str, Any]) -> Any:
        """Draw one part of a sample, if it is an image or a video.

        Args:
            inpt: the part.
            params: what `make_params` returned.

        Returns:
            The drawing, or the part itself.
        """
        rng = random.Random(params["seed"])
        if isinstance(inpt, Image.Image):
            return self._draw_pillow(inpt, *choice) if (choice := self._choose(rng)) else inpt
        if isinstance(inpt, tv_tensors.Image | tv_tensors.Video):
            drawn = self._draw_tensor(inpt.as_subclass(torch.Tensor), isinstance(inpt, tv_tensors.Video), rng)
            return tv_tensors.wrap(drawn, like=inpt)
        return inpt if isinstance(inpt, tv_tensors.TVTensor) else self._draw_tensor(inpt, False, rng)

    def _choose(self, rng: random.Random) -> tuple[int, int] | None:
        """Choose a level and the seed of its drawing, or that the image stays as it is."""
        return (rng.choice(self.levels), rng.getrandbits(62)) if rng.random() < self.p else None

    def _draw(self, image: Any, level: int, seed: int) -> np.ndarray:
        try:
            return fit(image, level, self.mode, self.effort, seed).render()
        except RangeError as error:
            raise ValueError(f"{error.cause}. RandomAbstraction belongs before Normalize") from None

    def _draw_pillow(self, image: Image.Image, level: int, seed: int) -> Image.Image:
        if image.mode in ("F", "I;16"):  # which Pillow would clip when converting
            self._draw_planes(pixels := np.array(image)[None], pixels, level, seed)
            return Image.fromarray(pixels[0])
        plain = image.convert("RGB") if image.mode != "RGB" or image.info or image.format else image
        plain.info = {}  # turning it upright would change its size, and move it under its boxes
        drawn = Image.fromarray(self._draw(plain, level, seed))
        if image.mode != "RGB":
            drawn = drawn.convert(image.mode)
        if image.mode in ("RGBA", "LA"):
            drawn.putalpha(image.getchannel("A"))
        return drawn

    def _draw_tensor(self, images: torch.Tensor, is_video: bool, rng: random.Random) -> torch.Tensor:
        if images.dim() < 3 or not 1 <= images.shape[-3] <= 4:
            raise ValueError(f"an image is (..., 1 to 4 channels, height, width), not {tuple(images.shape)}")
        source = (images.float() if images.dtype == torch.bfloat16 else images).numpy(force=True)
        pixels, colours = np.empty_like(source), 3 if images.shape[-3] >= 3 else 1
        for index in product(*map(range, images.shape[: -4 if is_video else -3])):
            choice = self._choose(rng)
            for frame in [(*index, time) for time in range(images.shape[-4])] if is_video else [index]:
                kept = colours if choice else 0
                pixels[frame][kept:] = source[frame][kept:]
                if choice:
                    self._draw_planes(source[frame][:colours], pixels[frame][:colours], *choice)
        return torch.from_numpy(pixels).to(images.device, images.dtype)

    def _draw_planes(self, source: np.ndarray, planes: np.ndarray, level: int, seed: int) -> None:
        """Draw one grey plane, or three of colour, into `planes`."""
        drawn = self._draw(source.transpose(1, 2, 0), level, seed).transpose(2, 0, 1)[: len(planes)]
        if planes.dtype == np.uint8:
            planes[:] = drawn
        elif planes.dtype.kind == "f":
            np.divide(drawn, np.float32(255), out=planes)
        else:
            planes[:] = drawn * np.uint16(257)
