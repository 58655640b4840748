"""Table 1, as the paper scores it and on held-out images."""

from pathlib import Path

import pandas as pd

from endebias.study.input_noise.reports.paper import side_by_side, with_published
from endebias.study.input_noise.scores import METRICS
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.reporting.tables import write_table

CELL = ["dataset", "scoring", "images", "finding", "metric", "column"]
SCORINGS = {"training": "Training images, as in the paper", "held_out": "Held out"}


def write_image_table(
    runs: pd.DataFrame, published: pd.DataFrame, settings: ImageStudy, stem: Path
) -> None:
    cells = runs.groupby(CELL, sort=False)["value"].agg(value="mean", deviation="std").reset_index()
    reference = published.rename(columns={"value": "published"})
    cells = cells.merge(reference.assign(dataset="chexpert", scoring="training"), how="left")
    named = cells.assign(
        scored=cells["scoring"].map(SCORINGS) + cells["images"].map(" ({:,})".format),
        metric=cells["metric"].map(METRICS),
        text=list(map(with_published, cells["value"], cells["deviation"], cells["published"])),
    )
    caption = (
        f"Table 1. {'; '.join(runs['caption'].unique())}. {_network(settings)}. The corrected "
        f"classifier sees {settings.precise_share:.0%} of its images in their precise version. "
        f"Percent on precise images: mean ± deviation over {settings.repeats} repeats."
    )
    if cells["published"].notna().any():
        caption += " In brackets, the published figure for a fine-tuned DenseNet-121."
    write_table(stem, caption, side_by_side(named, ["scored", "finding", "metric"]), cells)


def _network(settings: ImageStudy) -> str:
    pixels = f"at {settings.side}×{settings.side} pixels"
    if settings.fine_tune:
        return f"Fine-tuned {settings.backbone} {pixels}"
    head = f"An MLP of widths {settings.hidden}" if settings.hidden else "A linear model"
    return f"{head} on {f'frozen {settings.backbone}' if settings.backbone else 'images'} {pixels}"
