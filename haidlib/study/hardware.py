"""The device that trains, and the precision that suits it."""

import torch


def device() -> torch.device:
    """CUDA where present, or else the processor."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def bf16_is_faster() -> bool:
    """Whether the device has bfloat16 instructions. Emulated, it is much slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def autocast() -> torch.autocast:
    """Mixed precision, where it is faster."""
    return torch.autocast(device().type, torch.bfloat16, enabled=bf16_is_faster())


def processor_name() -> str:
    """What the processor calls itself."""
    return torch.cpu.get_capabilities()["cpu_name"] or "CPU"


def device_name() -> str:
    """The device and its precision, for a trial's row."""
    name = torch.cuda.get_device_name() if torch.cuda.is_available() else processor_name()
    return f"{name}, {'bf16' if bf16_is_faster() else 'fp32'}"
