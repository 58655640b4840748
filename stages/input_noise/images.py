"""Train and score the classifiers of the input-noise paper's Table 1."""

from pathlib import Path

import pandas as pd

from endebias.core.files import atomic_folder
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.input_noise.xrays import sources
from endebias.study.input_noise.xrays.protocol import sensitivity_analysis
from stages.common import in_checkout, param, provenance, results_folder, run
from stages.common.training import start_torch


def main() -> None:
    settings, device = param("profile.input_images", ImageStudy), start_torch()
    collections = {name: _read(name, settings.side) for name in settings.datasets}
    with atomic_folder(results_folder("data") / "input_images/run") as folder:
        provenance.record(folder)
        runs = []
        for name, images in collections.items():
            if images is None:
                print(f"Skipped {name}: sources.{name} is not set.")
                continue
            scores = sensitivity_analysis(images, settings, param("seed", int), device)
            runs.append(scores.assign(dataset=name, caption=images.caption))
        if runs:
            pd.concat(runs, ignore_index=True).to_parquet(folder / "scores.parquet")


def _read(name: str, side: int) -> sources.Collection | None:
    if name == "digits":
        return sources.read_digits()
    if (source := param(f"sources.{name}", Path | None)) is None:
        return None
    path = in_checkout(source)
    return sources.read_chexpert(path, side) if name == "chexpert" else sources.read_pneumonia(path)


if __name__ == "__main__":
    run(main)
