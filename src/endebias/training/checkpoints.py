"""Training state on disk, so that a killed run goes on where it was."""

import io
import pickle
import time
import warnings
from pathlib import Path
from typing import Any

import torch

from endebias.core.files import atomic


class Checkpoints:
    """A file for each call of the loop. The caller names `folder` after params, code and data."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self.saved_at = time.monotonic()

    def due(self, name: str, finished: bool) -> bool:
        """Every so often; and at the end of a phase long enough to have been saved before."""
        waited = time.monotonic() - self.saved_at >= self.seconds
        return waited or (finished and self._path(name).exists())

    def save(self, name: str, state: dict[str, Any]) -> None:
        # Through memory, because torch.save reports a full disk as an obscure RuntimeError.
        buffer = io.BytesIO()
        torch.save(state, buffer)
        with atomic(self._path(name)) as draft:
            draft.write_bytes(buffer.getbuffer())
        self.saved_at = time.monotonic()

    def load(self, name: str) -> dict[str, Any] | None:
        path = self._path(name)
        if not path.exists():
            return None
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            message = f"The checkpoint {path} is truncated or corrupt; this phase starts again."
            warnings.warn(message, stacklevel=1)
            return None

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.pt"
