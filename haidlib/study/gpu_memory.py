"""Fitting a training into a GPU's memory: first the network's activations, and then the images."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from .hardware import device
from .image_cache import ImageCache
from .models import replacing_forward

_COPIES_OF_WEIGHTS = 5  # themselves, their gradients, Adam's two moments, and those of the best epoch
_HEADROOM = 1.25  # for the activations' gradients, a longer last batch, and fragments
_RESERVE = 2e9  # bytes, for the augmentation, cuDNN's workspace and the validation images


def free_memory() -> int:
    """Return the bytes that new tensors can take. CUDA counts the blocks that torch keeps for reuse as taken."""
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()


def step_memory(model: nn.Module, loss: Callable[[Tensor], Tensor], batch_size: int) -> float:
    """Estimate the bytes of a training step, from what the `loss` at two and at four indices keeps for its gradient."""

    def saved_bytes(count: int) -> int:
        storages = set()
        with torch.autograd.graph.saved_tensors_hooks(lambda saved: storages.add(saved.untyped_storage()), Tensor):
            loss(torch.zeros(count, dtype=torch.long))
        return sum(storage.nbytes() for storage in storages)

    with _keeping_buffers(model):
        activations = (saved_bytes(4) - saved_bytes(2)) / 2 * batch_size
    return _COPIES_OF_WEIGHTS * sum(weight.nbytes for weight in model.parameters()) + _HEADROOM * activations


@contextmanager
def within_gpu_memory(model: nn.Module, data: Any, loss: Callable[[Tensor], Tensor], batch_size: int) -> Iterator[bool]:
    """Recompute activations if they would not fit, and say so. Keep cached images on the GPU if they fit as well."""
    with ExitStack() as stack:
        recomputes = False
        if torch.cuda.is_available() and isinstance(data, ImageCache):
            spare = free_memory() - _RESERVE - step_memory(model, loss, batch_size)
            if recomputes := spare < 0:
                stack.enter_context(replacing_forward(list(_blocks(model)), _recomputed))
            elif data.pixels.nbytes < spare:
                stack.callback(setattr, data, "pixels", data.pixels)
                data.pixels = data.pixels.to(device())
        yield recomputes


def _blocks(module: nn.Module) -> Iterator[nn.Module]:
    """Yield the outermost parts that have layers and are more than a list of them, such as residual blocks."""
    for child in module.children():
        if isinstance(child, nn.Sequential | nn.ModuleList):
            yield from _blocks(child)
        elif any(layer is not child for layer in child.modules()):
            yield child


def _recomputed(block: nn.Module, *inputs: Any, **options: Any) -> Any:
    """Keep only a block's inputs, and run it again for its gradient. Both runs see the whole batch."""
    contexts = nullcontext(), _keeping_buffers(block)
    return checkpoint(type(block).forward, block, *inputs, use_reentrant=False, context_fn=lambda: contexts, **options)


@contextmanager
def _keeping_buffers(module: nn.Module) -> Iterator[None]:
    """Undo changes to batch normalisation's running statistics, so that each batch counts once."""
    kept = [(buffer, buffer.clone()) for buffer in module.buffers()]
    try:
        yield
    finally:
        for buffer, value in kept:
            buffer.copy_(value)
