"""Train and score the classifiers of the input-noise paper's Table 1."""

from pathlib import Path

import pandas as pd

from endebias.input_noise.settings import ImageStudy
from endebias.input_noise.xrays import sources
from endebias.input_noise.xrays.protocol import sensitivity_analysis
from endebias.reporting.tables import write_csv
from stages.common import param, results_folder, run
from stages.common.training import start_torch


def main() -> None:
    settings = param("profile.input_images", ImageStudy)
    device = start_torch()
    collections = {name: _read(name, settings.side) for name in settings.datasets}
    runs = [pd.DataFrame(columns=["dataset", "caption"])]
    for name, images in collections.items():
        if images is None:
            print(f"Skipped {name}: sources.{name} is not set.")
            continue
        scores = sensitivity_analysis(images, settings, param("seed", int), device)
        runs.append(scores.assign(dataset=name, caption=images.caption))
    write_csv(pd.concat(runs), results_folder("data") / "input_images.csv")


def _read(name: str, side: int) -> sources.Collection | None:
    if name == "digits":
        return sources.read_digits()
    if (source := param(f"sources.{name}", Path | None)) is None:
        return None
    path = source.expanduser()
    return sources.read_chexpert(path, side) if name == "chexpert" else sources.read_pneumonia(path)


if __name__ == "__main__":
    run(main)
