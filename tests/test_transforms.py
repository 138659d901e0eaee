"""`RandomAbstraction` follows torchvision's conventions, and `fit` and `HAID` take what a training loop has."""

import io

import numpy as np
import pytest
import torch
from helpers import rmse
from PIL import Image
from torch.utils.data import DataLoader
from torchvision import tv_tensors
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

from haidlib import fit, read_image
from haidlib.datasets import HAID, build
from haidlib.transforms import RandomAbstraction


@pytest.fixture
def image(photo):
    return Image.fromarray(photo).resize((64, 48))


def seeded(transform, *inputs, seed=0):
    torch.manual_seed(seed)
    return transform(*inputs)


def test_every_form_of_an_image_gives_the_same_drawing(image):
    draw, tensor = RandomAbstraction(20, p=1), v2.functional.pil_to_tensor(image)
    expected = v2.functional.pil_to_tensor(seeded(draw, image))
    assert rmse(expected, tensor) == pytest.approx(rmse(fit(image, 20).render(), image), rel=0.2)
    forms = [(tensor, 1), (tv_tensors.Image(tensor), 1), (tensor / 255, 255), (tensor.double() / 255, 255)]
    for given, scale in [*forms, (tensor.half() / 255, 255), ((tensor.int() * 257).to(torch.uint16), 1 / 257)]:
        before, drawn = given.clone(), seeded(draw, given)
        assert (type(drawn), drawn.dtype, drawn.shape) == (type(given), given.dtype, given.shape)
        assert torch.equal((drawn.double() * scale).round().byte(), expected) and torch.equal(given, before)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "1", "CMYK", "I;16"])
def test_a_pillow_image_keeps_its_mode_and_size(image, mode):
    given = image.convert("L").convert(mode) if mode == "I;16" else image.convert(mode)
    drawn = RandomAbstraction(30, p=1)(given)
    assert (drawn.mode, drawn.size) == (mode, image.size) and drawn.tobytes() != given.tobytes()
    assert abs(np.mean(drawn.convert("RGB")) - np.mean(given.convert("RGB"))) < (130 if mode == "I;16" else 8)


def test_grey_stays_grey_and_alpha_stays_as_it_is(image):
    grey, alpha = v2.functional.pil_to_tensor(image.convert("L")), torch.randint(256, (1, 48, 64), dtype=torch.uint8)
    drawn = seeded(RandomAbstraction(30, p=1), torch.cat([grey, alpha]))
    assert 0 < rmse(drawn[:1], grey) < 15 and torch.equal(drawn[1:], alpha)
    assert torch.equal(drawn[:1], seeded(RandomAbstraction(30, p=1), grey))


def test_a_photograph_with_an_orientation_is_not_turned(image):
    (exif := Image.Exif())[0x0112] = 6
    image.save(file := io.BytesIO(), "JPEG", exif=exif)
    assert rmse(RandomAbstraction(50, p=1)(Image.open(file)), image) < 15


def test_each_image_of_a_batch_gets_its_own_level_and_a_video_one(image):
    batch = v2.functional.pil_to_tensor(image).repeat(150, 1, 1, 1)
    errors = np.array([rmse(one, batch[0]) for one in seeded(RandomAbstraction([1, 100], p=2 / 3), batch)])
    assert all(30 < count < 70 for count in np.histogram(errors, [0, 1e-9, 16, 255])[0])
    video = seeded(RandomAbstraction([1, 100], p=1), tv_tensors.Video(batch[:6]))
    assert isinstance(video, tv_tensors.Video) and (video == video[0]).all() and not torch.equal(video, batch[:6])


def test_boxes_masks_and_labels_are_left_alone(image):
    boxes = tv_tensors.BoundingBoxes([[1, 2, 30, 40]], format="XYXY", canvas_size=(48, 64))
    target = {"boxes": boxes, "mask": tv_tensors.Mask(torch.randint(5, (1, 48, 64))), "labels": torch.tensor([3])}
    drawn, same = RandomAbstraction(10, p=1)(v2.ToImage()(image), target)
    assert all(same[name] is value for name, value in target.items()) and rmse(drawn.permute(1, 2, 0), image) > 5


def test_the_seed_decides(image):
    draw = RandomAbstraction(10, p=1)
    assert seeded(draw, image) == seeded(draw, image) != seeded(draw, image, seed=1)
    assert RandomAbstraction(p=0)(image) is image


def test_overshoot_is_ordinary_but_normalised_floats_are_explained():
    stripes = (torch.arange(16) // 4 % 2).float().expand(3, 16, 16)
    resized = torch.nn.functional.interpolate(stripes[None], 50, mode="bicubic")[0]
    assert resized.min() < -0.05 and RandomAbstraction(p=1)(resized).min() >= 0 and read_image(resized).max() == 255
    for wrong in v2.Normalize([0.5] * 3, [0.5] * 3)(resized), torch.full((3, 8, 8), -0.3), 255 * stripes:
        with pytest.raises(ValueError, match="before Normalize"):
            RandomAbstraction(p=1)(wrong)


@pytest.mark.parametrize("wrong", [{"p": 2}, {"levels": []}, {"levels": [-1]}, {"mode": "star"}, {"effort": "slow"}])
def test_bad_settings_are_refused_at_once(wrong):
    with pytest.raises(ValueError):
        RandomAbstraction(**wrong)


@pytest.mark.slow
def test_workers_by_fork_and_by_spawn_agree(make_images):
    transform = v2.Compose([RandomAbstraction(5, p=1), v2.ToImage()])
    data, batches = ImageFolder(make_images([f"a/{n}.png" for n in range(4)]), transform), []
    for context in "fork", "spawn":
        loader = DataLoader(data, 2, num_workers=2, multiprocessing_context=context)
        batches.append(seeded(lambda loader=loader: torch.cat([images for images, _ in loader])))
    assert torch.equal(*batches)


def test_fit_takes_tensors_and_encoded_bytes(image):
    image.save(file := io.BytesIO(), "PNG")
    tensor, encoded = (
        v2.functional.pil_to_tensor(image),
        torch.frombuffer(bytearray(file.getvalue()), dtype=torch.uint8),
    )
    for given in tensor, (tensor / 255).requires_grad_(), file.getvalue(), encoded:
        assert fit(given, 10) == fit(image, 10)


def test_a_data_set_mixes_levels_and_transforms_its_targets(make_images, tmp_path):
    store = build(make_images(["a/1.png", "b/1.png"]), tmp_path / "store", [2, 20])
    mixed = HAID(store, [2, 20, "raster"], target_transform=lambda label: [label])
    seen = seeded(lambda: [mixed[1][0].tobytes() for _ in range(40)])
    assert set(seen) == {HAID(store, level)[1][0].tobytes() for level in (2, 20, "raster")} and mixed[1][1] == [1]
    assert seen == seeded(lambda: [mixed[1][0].tobytes() for _ in range(40)])
    assert HAID(store, [2, 20], shapes=True)[0][0].shape == (21, 13)
