"""Small data sets, cut from scikit-image's pictures."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from ..primitive.images import read_image
from .objects92 import table
from .voc_layout import CLASSES, IGNORE

_PICTURES = "astronaut brick chelsea coffee coins grass hubble_deep_field immunohistochemistry retina rocket"
_GROUNDS = "brick", "grass", "immunohistochemistry"
_OBJECT = (
    "<object><name>{}</name><difficult>{}</difficult>"
    "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
)


def picture(name: str) -> np.ndarray:
    """The pixels of one of scikit-image's pictures, by its name, or else of an image file."""
    import skimage.data

    return read_image(getattr(skimage.data, name)() if name in dir(skimage.data) else name)


def _pictures() -> Iterator[tuple[str, Image.Image]]:
    return ((name, Image.fromarray(picture(name))) for name in _PICTURES.split())


def thumbnails() -> Iterator[tuple[str, Image.Image]]:
    """32-pixel crops, laid out like CIFAR-10. A picture's right third is for testing."""
    random, number = np.random.RandomState(0), 0
    for name, whole in _pictures():
        side, border = min(whole.size) // 5, 2 * whole.width // 3
        for split, count, left, right in ("train", 60, 0, border), ("test", 20, border, whole.width):
            for _ in range(count):
                x, y = random.randint(left, right - side), random.randint(whole.height - side)
                yield f"{split}/{name}/{number:05}.png", whole.resize((32, 32), box=(x, y, x + side, y + side))
                number += 1


def photographs() -> Iterator[tuple[str, Image.Image]]:
    """JPEG files of several sizes in class folders, like miniImageNet and Caltech. The crops overlap."""
    random = np.random.RandomState(0)
    for name, whole in _pictures():
        for number in range(20):
            size = random.randint(80, 129, 2)
            width, height = size * min(whole.size) // 256
            x, y = random.randint(whole.width - width), random.randint(whole.height - height)
            yield f"{name}/{number:02}.jpg", whole.resize(size.tolist(), box=(x, y, x + width, y + height))


def named_as_in_imagenet() -> Iterator[tuple[str, Image.Image]]:
    """Those of the `photographs` that show one of ImageNet's classes, in folders of its names."""
    names = {"chelsea": "Egyptian cat", "coffee": "espresso"}
    for path, image in photographs():
        if (folder := path.partition("/")[0]) in names:
            yield path.replace(folder, names[folder]), image


def conflicts() -> Iterator[tuple[str, Image.Image]]:
    """The outlines of a clock and of a keyboard, filled with a cat's fur, and named like Geirhos's images."""
    fur = Image.fromarray(picture("chelsea"))
    for number in range(6):
        name, box = ("clock", (8, 8, 88, 88)) if number % 2 else ("keyboard", (4, 32, 92, 64))
        pen = ImageDraw.Draw(outline := Image.new("1", (96, 96)))
        (pen.ellipse if name == "clock" else pen.rectangle)(box, 1)
        texture = fur.resize((96, 96), box=(30 * number, 0, 30 * number + 300, 300))
        yield f"{name}/{name}{number}-cat1.png", Image.composite(texture, Image.new("RGB", (96, 96), "white"), outline)


def portraits() -> dict[str, Image.Image]:
    """The pictures that show one of Pascal VOC's classes, by its name."""
    import skimage.data

    pictures = skimage.data.astronaut(), skimage.data.chelsea(), skimage.data.stereo_motorcycle()[0]
    return dict(zip(("person", "cat", "motorbike"), map(Image.fromarray, pictures), strict=True))


def scenes() -> Iterator[tuple[str, Image.Image | str]]:
    """Oval cut-outs of `portraits` on other pictures, with boxes and masks, laid out like Pascal VOC 2007."""
    random, root = np.random.RandomState(0), "VOCdevkit/VOC2007"
    things, grounds = list(portraits().items()), [image for name, image in _pictures() if name in _GROUNDS]
    for number in range(48):
        size = (128, 96) if number % 4 else (96, 128)
        image, mask, objects = grounds[number % 3].resize(size), Image.new("P", size), ""
        for _ in range(1 + number % 2):
            (name, thing), (width, height) = things[random.randint(3)], random.randint(28, 64, 2).tolist()
            x, y = random.randint(size[0] - width), random.randint(size[1] - height)
            oval = Image.new("1", (width, height))
            ImageDraw.Draw(oval).ellipse((0, 0, width - 1, height - 1), 1)
            image.paste(thing.resize((width, height)), (x, y), oval)
            ImageDraw.Draw(mask).ellipse((x, y, x + width - 1, y + height - 1), CLASSES.index(name), IGNORE)
            objects += _OBJECT.format(name, int(width * height < 1000), x + 1, y + 1, x + width, y + height)
        mask.putpalette(np.arange(256, dtype=np.uint8).repeat(3).tobytes())
        yield f"{root}/JPEGImages/{number:06}.jpg", image
        yield f"{root}/SegmentationClass/{number:06}.png", mask
        yield f"{root}/Annotations/{number:06}.xml", f"<annotation>{objects}</annotation>"
    for task in "Main", "Segmentation":
        for split, numbers in ("train", range(32)), ("val", range(32, 48)):
            yield f"{root}/ImageSets/{task}/{split}.txt", "".join(f"{number:06}\n" for number in numbers)


def planted() -> Iterator[tuple[str, Image.Image | str]]:
    """Ellipses that differ in width and height, and noisy copies of a rising function of their distances."""
    random, names = np.random.RandomState(0), [f"ellipse{number:02}" for number in range(24)]
    radii = random.uniform(5, 30, (len(names), 2))
    for name, (x, y) in zip(names, radii, strict=True):
        image = Image.new("RGB", (64, 64), "white")
        ImageDraw.Draw(image).ellipse((32 - x, 32 - y, 32 + x, 32 + y), "black")
        yield f"images/{name}.png", image
    for copy in range(6):
        noise = np.triu(random.lognormal(0, 0.15, (len(names), len(names))), 1)
        distances = np.linalg.norm(radii[:, None] - radii, axis=2)
        yield f"judgements/{copy}.csv", table(names, names, distances**0.7 * (noise + noise.T))
    yield "features.csv", table(names, ["width", "height"], 2 * radii)
