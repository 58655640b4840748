"""What a benchmark says about the machine and its own process."""

import os
import platform
import re
import resource
from pathlib import Path


def processor() -> str:
    return f"{_field('/proc/cpuinfo', 'model name') or platform.machine()}, {os.cpu_count()} cores"


def peak_megabytes() -> float:
    """The most host memory that this process has held."""
    # On Linux, `ru_maxrss` starts from the parent's peak. On macOS it is in bytes.
    if peak := _field("/proc/self/status", "VmHWM"):
        return int(peak.split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _field(file: str, name: str) -> str | None:
    found = Path(file).exists() and re.search(rf"{name}\s*:\s*(.*)", Path(file).read_text())
    return found[1] if found else None
