"""Frozen sentence encoder features of texts."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.data.pretrained.cache import SHARD_ROWS, cached, fingerprint
from endebias.training.devices import choose_device

PROBE = "A fixed sentence, whose features tell one encoder from another."


class TextEncoder:
    def __init__(self, name: str, device: str = "auto") -> None:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.name, self.device = name, choose_device(device)
        try:
            safe = {"use_safetensors": True}
            self.model = SentenceTransformer(name, device="cpu", model_kwargs=safe).float()
            self.fingerprint = fingerprint(np.asarray(self.model.encode(PROBE)))
        except Exception as error:  # The hub's clients share no error class.
            raise EndebiasError(
                f"Could not load the sentence encoder {name!r}. Check the name, and that "
                f"huggingface.co is reachable or the model is in HF_HOME. The cause: {error}"
            ) from error

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        recipe = (self.name, self.fingerprint)
        keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts]
        return cached(str(recipe), keys, lambda rows: self._batches([texts[row] for row in rows]))

    def _batches(self, texts: list[str]) -> Iterator[np.ndarray]:
        for start in range(0, len(texts), SHARD_ROWS):
            batch = texts[start : start + SHARD_ROWS]
            yield np.asarray(self.model.encode(batch, device=str(self.device)))
