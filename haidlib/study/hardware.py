"""The device that trains, and the precision that suits it."""

import ctypes
import platform
import warnings
from functools import cache

import torch
from torch import nn


def device() -> torch.device:
    """Return the CUDA device if there is one, or else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def send(tensor: torch.Tensor, where: torch.device) -> torch.Tensor:
    """Copy a tensor to a device without waiting for the work that is queued there."""
    return (tensor.pin_memory() if tensor.is_cpu and where.type == "cuda" else tensor).to(where, non_blocking=True)


def why_no_gpu() -> str | None:
    """Explain why torch cannot use a GPU, or return None if it can."""
    with warnings.catch_warnings(record=True) as caught:  # the first call warns of a driver that is too old
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return None
    causes = [str(warning.message) for warning in caught]
    try:
        torch.cuda.init()  # this raises the cause at any later time
    except (AssertionError, RuntimeError) as error:
        causes.append(str(error))
    return " ".join(causes[0].split()) if causes else "torch finds no CUDA device"


def gpu_identifier() -> str | None:
    """Return the unique identifier of the GPU that trains, if there is one."""
    return str(torch.cuda.get_device_properties(0).uuid) if torch.cuda.is_available() else None


def bf16_is_faster(model: nn.Module | None = None) -> bool:
    """Say whether the device has bfloat16 instructions that suit the model. Emulation is slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # On a processor, MobileNet's grouped convolutions train at half the speed in bfloat16.
    grouped = model is not None and any(getattr(layer, "groups", 1) != 1 for layer in model.modules())
    return bool(torch.cpu.get_capabilities().get("avx512_bf16")) and not grouped


def autocast(model: nn.Module | None = None) -> torch.autocast:
    """Return a context that uses mixed precision where that is faster."""
    return torch.autocast(device().type, torch.bfloat16, enabled=bf16_is_faster(model))


@cache
def can_compile() -> bool:
    """Say whether `torch.compile` works on the device. It needs a C++ compiler, and Triton for a GPU."""
    try:
        torch.compile(lambda values: values.sin() + 1)(torch.ones(2, device=device()))
    except Exception:  # torch has no public class for a missing or broken compiler
        return False
    return True


@cache
def keep_freed_memory() -> None:
    """Stop glibc from handing each batch's memory back to the system, which costs up to a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        for option, threshold in (-1, 2**31 - 1), (-3, 2**30):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(option, threshold)


def processor_name() -> str:
    """Return the CPU's model name."""
    return torch.cpu.get_capabilities()["cpu_name"] or "CPU"


def device_name(model: nn.Module | None = None) -> str:
    """Return the name of the device and the precision that it trains in."""
    name = torch.cuda.get_device_name() if torch.cuda.is_available() else processor_name()
    return f"{name}, {'bf16' if bf16_is_faster(model) else 'fp32'}"
