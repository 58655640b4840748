"""Table 1, as the paper scores it and on held-out images."""

from pathlib import Path

import pandas as pd

from endebias.study.input_noise.reports.paper import CLASSIFIERS, metric_cells
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.reporting.paper_table import PaperTable

CELL = ["dataset", "caption", "scoring", "images", "finding", "metric", "column"]
DATASETS = {"chexpert": "CheXpert", "pneumonia": "PneumoniaMNIST", "digits": "Digits"}
SCORINGS = {"training": "training", "held_out": "held out"}


def image_means(runs: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    means = runs.groupby(CELL, sort=False)["value"].agg(value="mean", deviation="std").reset_index()
    reference = published.rename(columns={"value": "published"})
    return means.merge(reference.assign(dataset="chexpert", scoring="training"), how="left")


def write_image_table(
    means: pd.DataFrame, published: pd.DataFrame, settings: ImageStudy, stem: Path
) -> None:
    """Without CheXpert among `means`, the paper's table follows ours."""
    blocks = [
        f"{DATASETS[row.dataset]}, {row.images:,} {SCORINGS[row.scoring]}"
        for row in means.itertuples()
    ]
    table = means.assign(block=blocks)
    if "chexpert" not in set(means["dataset"]):
        reference = published.rename(columns={"value": "published"}).assign(block="CheXpert")
        table = pd.concat([table, reference], ignore_index=True)
    ours = (
        f"{'; '.join(means['caption'].unique())}. {_network(settings)}. C sees "
        f"{settings.precise_share:.0%} of its images in their precise version. Scored on precise "
        f"images; mean over {settings.repeats} repeats, with deviations of at most "
        f"{means['deviation'].fillna(0).max():.1f}."
        if len(means)
        else "Not run: set sources.chexpert or sources.pneumonia."
    )
    caption = (
        f"Noisy images: {CLASSIFIERS}. {ours} The paper fine-tunes a DenseNet-121, and scores it "
        "on its training images."
    )
    cells = metric_cells(table).assign(row=lambda frame: frame["finding"])
    PaperTable("input-noise", "1", caption, cells, "Variable").write(stem, means)


def _network(settings: ImageStudy) -> str:
    pixels = f"at {settings.side}×{settings.side} pixels"
    if settings.fine_tune:
        return f"Fine-tuned {settings.backbone} {pixels}"
    head = f"An MLP of widths {settings.hidden}" if settings.hidden else "A linear model"
    return f"{head} on {f'frozen {settings.backbone}' if settings.backbone else 'images'} {pixels}"
