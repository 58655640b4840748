"""One figure as PNG and PDF."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from endebias.core.files import atomic


def panels(
    rows: int, columns: int, title: str, size: tuple[float, float] = (4.4, 3.4)
) -> tuple[Figure, np.ndarray]:
    """A titled figure and its 2-D array of axes, each of `size` inches."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows + 0.5), layout="constrained")
    figure.suptitle(title, fontsize=10, wrap=True)
    return figure, figure.subplots(rows, columns, squeeze=False)


def save_figure(figure: Figure, stem: Path) -> None:
    # Without a date in the PDF, the same figure gives the same bytes.
    for suffix, metadata in (("png", None), ("pdf", {"CreationDate": None})):
        with atomic(Path(f"{stem}.{suffix}")) as draft:
            figure.savefig(draft, dpi=110, metadata=metadata)
