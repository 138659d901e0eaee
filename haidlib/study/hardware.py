"""The device that trains, and the precision that suits it."""

import torch
from torch import nn


def device() -> torch.device:
    """CUDA where present, or else the processor."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def bf16_is_faster(model: nn.Module | None = None) -> bool:
    """Whether the device has bfloat16 instructions that suit the model. Emulated, it is much slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # On a processor, MobileNet's grouped convolutions train at half the speed in bfloat16.
    grouped = model is not None and any(getattr(layer, "groups", 1) != 1 for layer in model.modules())
    return bool(torch.cpu.get_capabilities().get("avx512_bf16")) and not grouped


def autocast(model: nn.Module | None = None) -> torch.autocast:
    """Mixed precision, where it is faster."""
    return torch.autocast(device().type, torch.bfloat16, enabled=bf16_is_faster(model))


def processor_name() -> str:
    """What the processor calls itself."""
    return torch.cpu.get_capabilities()["cpu_name"] or "CPU"


def device_name(model: nn.Module | None = None) -> str:
    """The device and its precision, for a trial's row."""
    name = torch.cuda.get_device_name() if torch.cuda.is_available() else processor_name()
    return f"{name}, {'bf16' if bf16_is_faster(model) else 'fp32'}"
