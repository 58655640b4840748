"""Where and in which precision to compute."""

import ctypes
import platform
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from endebias.core.errors import EndebiasError
from endebias.core.gpus import visible_gpus

INSTALL = (
    "Install a build of torch for your GPU and driver: https://pytorch.org/get-started lists them. "
    "The default build needs driver 580 and compute capability 7.5; those for CUDA 12.6 go back "
    "to driver 525 and capability 5.0."
)


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA if it works, and says so loudly if there is a GPU that does not."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise EndebiasError(f"The device must be auto, cpu, cuda, cuda:N or mps, not {name!r}.")
    if name == "mps" and not torch.backends.mps.is_available():
        raise EndebiasError("The device is 'mps', but torch finds no Apple GPU. Use auto or cpu.")
    if name in ("cpu", "mps"):
        return torch.device(name)
    device = torch.device("cuda" if name == "auto" else name)
    if (problem := _cuda_problem(device)) is None:
        return device
    advice = f" {INSTALL}" if visible_gpus() else ""
    if name != "auto":
        raise EndebiasError(f"The device is {name!r}, but {problem}. Use auto or cpu.{advice}")
    if advice:
        message = f"This machine has a GPU, but {problem}. USING THE CPU, which is far slower."
        warnings.warn(message + advice, stacklevel=2)
    return torch.device("cpu")


def _cuda_problem(device: torch.device) -> str | None:
    if not torch.cuda.is_available():
        return "torch finds no GPU that it can use"
    try:  # An old card counts as available until a kernel runs on it.
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        return f"torch cannot run on it ({str(error).splitlines()[0]})"
    return None


def tune_process() -> None:
    """Speed settings that affect the whole process, so only programs call this, not the library."""
    torch.set_flush_denormal(True)  # Weights decaying towards 0 would slow the CPU manyfold.
    torch.backends.cudnn.benchmark = True
    keep_freed_memory()


def keep_freed_memory() -> None:
    """Or every step maps its activations anew, and faults each page in."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(mmap_max, 0)
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Intel's AVX-512 instructions for it run at half the speed of float32's, unlike AMD's.
    has = torch.cpu.get_capabilities()
    return bool(has.get("amx_bf16") or (has.get("avx512_bf16") and "AMD" in has["cpu_name"]))


def autocast(device: torch.device, precision: str) -> torch.autocast:
    enabled = precision == "bfloat16" and has_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy to the device without waiting for its queued work."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed what takes no generator (initialisers, dropout), and restore the caller's state."""
    accelerator = device.type if device.type in ("cuda", "mps") else None
    devices = [device] if accelerator else []
    with torch.random.fork_rng(devices=devices, device_type=accelerator or "cuda"):
        torch.default_generator.manual_seed(seed)
        if accelerator == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif accelerator == "mps":
            torch.mps.manual_seed(seed)
        yield
