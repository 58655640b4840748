"""Each row's loss, from outputs (..., rows, classes) and labels (..., rows)."""

from torch import Tensor


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, labels[..., None])[..., 0]


def soft_cross_entropy(logits: Tensor, probabilities: Tensor) -> Tensor:
    return -(logits.log_softmax(-1) * probabilities).sum(-1)


def generalised_cross_entropy(logits: Tensor, labels: Tensor, q: Tensor | float) -> Tensor:
    """(1 − p^q) / q, where p is the label's probability (Zhang and Sabuncu 2018)."""
    return -(-q * cross_entropy(logits, labels)).expm1() / q


def mean_absolute_error(logits: Tensor, labels: Tensor) -> Tensor:
    """The L1 distance from the one-hot label, 2 − 2p."""
    return 2 - 2 * (-cross_entropy(logits, labels)).exp()


def negative_entropy(logits: Tensor) -> Tensor:
    """Σ p log p, which penalises confidence."""
    log_p = logits.log_softmax(-1)
    return (log_p.exp() * log_p).sum(-1)


def squared_error(outputs: Tensor, target: Tensor) -> Tensor:
    return (outputs[..., 0] - target).square()


def absolute_error(outputs: Tensor, target: Tensor) -> Tensor:
    return (outputs[..., 0] - target).abs()
