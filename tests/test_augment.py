"""The batched augmentation, against torchvision's for single images."""

from collections import Counter

import numpy as np
import pytest
import torch
from scipy.stats import ks_2samp
from torch.overrides import TorchFunctionMode
from torchvision.transforms import v2

from haidlib.study.augment import Augmentation
from haidlib.study.classification import STANDARDISE
from haidlib.study.crops import crops_at_once, resized_crops
from haidlib.study.hardware import device
from haidlib.study.image_cache import ImageCache
from haidlib.study.rand_augment import BatchRandAugment


def channels_first(image):
    return torch.tensor(image).permute(2, 0, 1)


def assert_same_distributions(ours, theirs):
    for column, expected in zip(np.asarray(ours).T, np.asarray(theirs).T, strict=True):
        assert ks_2samp(column, expected, method="asymp").pvalue > 0.001


@pytest.mark.parametrize(("magnitude", "width"), [(9, 32), (20, 27)])
def test_a_batch_gets_what_randaugment_gives_each_image(thumbnail, magnitude, width):
    image = channels_first(thumbnail)[:, :, :width] // 2 + 100
    torch.manual_seed(0)
    ours = Counter(one.numpy().tobytes() for one in BatchRandAugment(1, magnitude)(image.repeat(2000, 1, 1, 1)))
    theirs = Counter(v2.RandAugment(1, magnitude)(image).numpy().tobytes() for _ in range(2000))
    assert ours.keys() == theirs.keys() and len(ours) > 20
    assert all(abs(ours[key] - count) < 6 * count**0.5 for key, count in theirs.items())
    assert len({one.numpy().tobytes() for one in BatchRandAugment()(image.repeat(200, 1, 1, 1))}) > 100


def test_an_images_operation_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    images, choices = torch.randint(30, 200, (56, 3, 20, 20), dtype=torch.uint8), torch.randperm(56) % 28
    alone = [BatchRandAugment().apply(images[[index]], choices[[index]]) for index in range(56)]
    assert torch.equal(BatchRandAugment().apply(images, choices), torch.cat(alone))


@pytest.mark.parametrize("crop", [resized_crops, crops_at_once])
@pytest.mark.parametrize("size", [7, 64])
def test_crops_are_torchvisions(crop, size):
    """Noise shows any aliasing. The boxes grow, shrink a hundredfold, touch each edge, and hold one pixel."""
    torch.manual_seed(0)
    shapes = [(84, 84), (900, 700), (30, 200), (5, 4), (64, 64), (40, 40)]
    boxes = [(3, 20, 50, 61), (0, 0, 900, 700), (21, 1, 9, 199), (4, 3, 1, 1), (0, 0, 64, 64), (0, 9, 14, 21)]
    images = [torch.randint(256, (*shape, 3), dtype=torch.uint8).permute(2, 0, 1) for shape in shapes]
    images[0] = images[0].contiguous()
    ours = crop([image.to(device()) for image in images], torch.tensor(boxes), size).cpu()
    for one, image, box in zip(ours, images, boxes, strict=True):
        assert (one - v2.functional.resized_crop(image.float(), *box, [size, size])).abs().max() <= 1.01


@pytest.mark.parametrize("shape", [(84, 84), (375, 500), (20, 200), (300, 11), (3, 2)])
def test_crops_lie_where_torchvisions_do(shape):
    torch.manual_seed(0)
    augment, image = Augmentation(32, STANDARDISE), torch.empty(3, *shape)
    theirs = [list(v2.RandomResizedCrop(32).make_params([image]).values()) for _ in range(3000)]
    assert_same_distributions(augment.crop_boxes(torch.tensor([shape] * 3000)), theirs)


def test_erasing_covers_what_torchvisions_does():
    def extents(is_erased):
        rows, columns = is_erased.any(2).int(), is_erased.any(1).int()
        return torch.stack([rows.argmax(1), columns.argmax(1), rows.sum(1), columns.sum(1), is_erased.sum((1, 2))], 1)

    torch.manual_seed(0)
    augment, white = Augmentation(24, STANDARDISE), torch.full((3, 24, 24), 255, dtype=torch.uint8)
    augment.vary.num_ops = 0
    theirs = torch.stack([v2.RandomErasing()(white) for _ in range(3000)])
    assert_same_distributions(extents(augment([white] * 3000).eq(0).all(1)), extents(theirs.eq(0).all(1)))


def test_the_whole_augmentation_has_torchvisions_distribution(photo):
    def features(batch):
        slope = batch[..., :12].mean((1, 2, 3)) - batch[..., 12:].mean((1, 2, 3))  # flips show in this
        detail = [batch.diff(dim=axis).abs().mean((1, 2, 3)) for axis in (2, 3)]
        return torch.stack([*batch.mean((2, 3)).T, batch.std((1, 2, 3)), slope, *detail], 1)

    torch.manual_seed(0)
    image = (channels_first(photo)[:, ::2, ::2] * torch.linspace(0.3, 1, 128)).byte()
    steps = [v2.RandomResizedCrop(24), v2.RandomHorizontalFlip(), v2.RandAugment(), v2.ToDtype(torch.float32, True)]
    usual = v2.Compose([*steps, v2.Normalize([0.5] * 3, [0.5] * 3), v2.RandomErasing()])
    ours = Augmentation(24, STANDARDISE)([image.to(device())] * 2000).cpu()
    assert_same_distributions(features(ours), features(torch.stack([usual(image) for _ in range(2000)])))


def test_crops_come_from_the_images_own_resolution():
    """Stripes of one pixel would not survive a copy at the size of the crops."""
    stripes = np.zeros((200, 200, 3), np.uint8)
    stripes[:, ::2] = 255
    augment = Augmentation(100, STANDARDISE)
    augment.crop.scale, augment.vary.num_ops, augment.erase.p = (0.08, 0.1), 0, 0
    assert augment(ImageCache([(stripes, 0)] * 2).batch(torch.arange(2))).std() > 0.4


def test_grey_images_pass_and_float_ones_are_refused():
    assert Augmentation(8, STANDARDISE)(torch.zeros(99, 1, 9, 9, dtype=torch.uint8)).shape == (99, 3, 8, 8)
    with pytest.raises(ValueError, match="uint8"):
        Augmentation(8, STANDARDISE)([torch.rand(3, 9, 9)])


@pytest.mark.gpu
def test_augmentation_on_a_gpu_agrees_with_the_processor_and_never_waits(photo):
    results = []
    for place in "cpu", "cuda":
        torch.manual_seed(0)
        images = [channels_first(photo).to(place)] * 256
        torch.cuda.set_sync_debug_mode("error")
        try:
            results.append(Augmentation(64, STANDARDISE)(images))
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert (results[0] - results[1].cpu()).abs().mean() < 0.02


class DeviceOperations(TorchFunctionMode):
    """Lists the calls that write to the meta device, and those of them that would make the processor wait.

    That device has no values, so reading one back, or a shape that depends on one, fails by itself.
    """

    def __init__(self):
        super().__init__()
        self.launched, self.blocking = [], []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        result, name = function(*args, **kwargs), function.__name__
        written = args[0] if name == "__setitem__" else result
        if torch.is_tensor(written) and written.is_meta:
            inputs = [one for value in args for one in (value if isinstance(value, list | tuple) else [value])]
            tensors = list(filter(torch.is_tensor, inputs))
            is_new = all(written.untyped_storage() is not one.untyped_storage() for one in tensors)
            if is_new or name == "__setitem__" or (name.endswith("_") and not name.startswith("__")):
                self.launched.append(name)
            from_host = name in ("tensor", "as_tensor", "new_tensor") or any(one.is_cpu for one in tensors)
            if from_host and not kwargs.get("non_blocking"):
                self.blocking.append(name)
        return result


def test_the_count_sees_what_torchvision_does_to_single_images():
    images = torch.empty(20, 3, 50, 50, dtype=torch.uint8, device="meta")
    with DeviceOperations() as operations:
        for image in images:
            v2.RandomErasing(p=1)(v2.RandomResizedCrop(32)(image))
    assert len(operations.launched) >= 4 * 20 and len(operations.blocking) == 20


@pytest.mark.parametrize("count", [256, 1024])
def test_a_batch_takes_under_200_device_operations_and_no_blocking_copy(count):
    shapes = [(100 + 3 * index, 900 - index // 2, 3) for index in range(count)]
    images = [torch.empty(shape, dtype=torch.uint8, device="meta").permute(2, 0, 1) for shape in shapes]
    with DeviceOperations() as operations:
        batch = Augmentation(224, STANDARDISE)(images)
    assert batch.shape == (count, 3, 224, 224) and batch.is_contiguous(memory_format=torch.channels_last)
    assert 50 < len(operations.launched) < 200 and not operations.blocking
