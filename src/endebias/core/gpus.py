"""Which NVIDIA GPUs this process may use, whether or not torch can."""

import os
import subprocess
from itertools import takewhile
from shutil import which


def visible_gpus() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        # As CUDA reads it: the list ends at the first entry that names no GPU, such as -1.
        named = map(str.strip, os.environ["CUDA_VISIBLE_DEVICES"].split(","))
        return list(
            takewhile(lambda gpu: gpu.isdecimal() or gpu.startswith(("GPU-", "MIG-")), named)
        )
    if not which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    found = subprocess.run(query, capture_output=True, text=True)
    return found.stdout.split() if found.returncode == 0 else []
