"""Frozen sentence encoder features of texts."""

import hashlib
import re
from collections.abc import Iterator, Sequence

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.data.pretrained.cache import SHARD_ROWS, cached, fingerprint
from endebias.training.devices import choose_device

PROBE = "A fixed sentence, whose features tell one encoder from another."


def usual_prefix(name: str) -> str:
    """What an encoder's model card asks for before each text, where its files do not say so."""
    is_e5 = re.search(r"\be5-(small|base|large)(?!.*instruct)[^/]*/?$", name, re.IGNORECASE)
    return "query: " if is_e5 else ""


class TextEncoder:
    """`prefix` goes before each text, and before each window of a long one."""

    def __init__(self, name: str, device: str = "auto", prefix: str = "") -> None:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.name, self.device = name, choose_device(device)
        try:
            safe = {"use_safetensors": True}
            self.model = SentenceTransformer(name, device="cpu", model_kwargs=safe).float()
            if prefix:
                self.model.prompts["prefix"], self.model.default_prompt_name = prefix, "prefix"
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
