"""Sequences as a network's inputs."""

import numpy as np
from scipy.linalg import eigh
from sklearn.feature_extraction.text import TfidfVectorizer

COMPONENTS = 256


def tokens(sequences: list[str], length: int) -> np.ndarray:
    """Each symbol's number, from 1, cut or padded with 0 to `length`."""
    codes = np.array(sequences, dtype=f"S{length}").view(np.uint8)
    return np.union1d(codes, 0).searchsorted(codes).reshape(len(sequences), length)


def ngram_features(sequences: list[str], longest: int) -> np.ndarray:
    """Damped counts of character n-grams, in the coordinates of their principal components.

    A few hundred sequences span few directions, so this loses little and shrinks the first layer.
    """
    counter = TfidfVectorizer(
        analyzer="char", ngram_range=(1, longest), lowercase=False, sublinear_tf=True
    )
    counts = counter.fit_transform(sequences)
    gram = (counts @ counts.T).toarray()
    gram = gram - gram.mean(0) - gram.mean(1, keepdims=True) + gram.mean()
    kept = min(COMPONENTS, len(gram) - 1)
    variances, vectors = eigh(gram, subset_by_index=(len(gram) - kept, len(gram) - 1))
    scores = vectors * np.sqrt(variances.clip(0))
    return (scores / scores.std()).astype(np.float32)
