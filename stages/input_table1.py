"""Write the input-noise paper's Table 1 for the active profile."""

import pandas as pd

from endebias.input_noise.reports.images import write_image_table
from endebias.input_noise.settings import ImageStudy
from endebias.reporting.tables import write_table
from stages.common import param, results_folder, run

NOT_RUN = "Not run: set sources.chexpert or sources.pneumonia."


def main() -> None:
    runs = pd.read_csv(results_folder("data") / "input_images.csv")
    stem = results_folder("metrics") / "input_noise_table1"
    if not runs.empty:
        published = pd.read_csv("published/input_noise_table1.csv")
        write_image_table(runs, published, param("profile.input_images", ImageStudy), stem)
    elif stem.with_suffix(".csv").exists():
        print(f"{NOT_RUN} The existing table stays as it is.")
    else:
        write_table(stem, NOT_RUN, runs, runs)  # DVC needs the outputs to exist.


if __name__ == "__main__":
    run(main)
