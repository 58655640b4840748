"""Texts that are longer than an encoder reads at once, as the mean of their parts."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

BREAKS = (r"[.!?]\s|[。\n]", r"\s")  # A sentence's end is the best place to cut.


def in_windows(encoder: Any, texts: Sequence[str]) -> np.ndarray:
    """A text that fits in one window keeps that window's features."""
    parts = {text: list(windows(encoder.model, text)) for text in dict.fromkeys(texts)}
    flat, sizes = zip(*(window for text in texts for window in parts[text]), strict=True)
    features, counts = encoder(flat), np.array([len(parts[text]) for text in texts])
    starts = counts.cumsum() - counts
    pooled = features[starts]
    for row in np.flatnonzero(counts > 1):
        own = slice(starts[row], starts[row] + counts[row])
        mean = np.average(features[own], axis=0, weights=sizes[own])
        # A mean is shorter than its parts, which would make long texts look faint.
        length = np.linalg.norm(features[own], axis=1).mean()
        pooled[row] = mean * length / (np.linalg.norm(mean) or 1)
    return pooled


def windows(model: Any, text: str) -> Iterator[tuple[str, int]]:
    """Each with its number of word pieces. A text is halved until its parts fit."""
    if (room := model.max_seq_length) in (None, np.inf):  # as in an average of word vectors
        yield text, 1
        return
    prompt = model.prompts.get(model.default_prompt_name) or ""
    pieces = len(model.tokenizer(prompt + text, verbose=False)["input_ids"])
    if pieces <= room or len(text) < 2:
        yield text, pieces
    else:
        cut = _middle(text)
        yield from windows(model, text[:cut])
        yield from windows(model, text[cut:])


def _middle(text: str) -> int:
    half, third = len(text) // 2, len(text) // 3
    for pattern in BREAKS:
        if ends := [hit.end() for hit in re.compile(pattern).finditer(text, third, 2 * third)]:
            return min(ends, key=lambda end: abs(end - half))
    return half
