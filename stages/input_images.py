"""Train and score the classifiers of the input-noise paper's Table 1, and write it."""

from pathlib import Path

import pandas as pd

from endebias.study.input_noise.reports.images import write_image_table
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.input_noise.xrays import sources
from endebias.study.input_noise.xrays.protocol import sensitivity_analysis
from endebias.study.reporting.tables import write_table
from stages.common import in_checkout, param, results_folder, run
from stages.common.training import start_torch

NOT_RUN = "Not run: set sources.chexpert or sources.pneumonia."


def main() -> None:
    settings = param("profile.input_images", ImageStudy)
    device = start_torch()
    collections = {name: _read(name, settings.side) for name in settings.datasets}
    runs = []
    for name, images in collections.items():
        if images is None:
            print(f"Skipped {name}: sources.{name} is not set.")
            continue
        scores = sensitivity_analysis(images, settings, param("seed", int), device)
        runs.append(scores.assign(dataset=name, caption=images.caption))

    stem = results_folder("metrics") / "input_noise_table1"
    if runs:
        published = pd.read_csv("published/input_noise_table1.csv")
        write_image_table(pd.concat(runs, ignore_index=True), published, settings, stem)
    elif stem.with_suffix(".csv").exists():
        print(f"{NOT_RUN} The existing table stays as it is.")
    else:  # DVC needs the outputs to exist.
        empty = pd.DataFrame(columns=["dataset"])
        write_table(stem, NOT_RUN, empty, empty)


def _read(name: str, side: int) -> sources.Collection | None:
    if name == "digits":
        return sources.read_digits()
    if (source := param(f"sources.{name}", Path | None)) is None:
        return None
    path = in_checkout(source)
    return sources.read_chexpert(path, side) if name == "chexpert" else sources.read_pneumonia(path)


if __name__ == "__main__":
    run(main)
