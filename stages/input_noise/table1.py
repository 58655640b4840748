"""Write the input-noise paper's Table 1."""

import pandas as pd

from endebias.core.files import write_text
from endebias.study.input_noise.reports.images import write_image_table
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.reporting.tables import write_table
from stages.common import param, provenance, results_folder, run

NOT_RUN = "Not run: set sources.chexpert or sources.pneumonia."


def main() -> None:
    folder = results_folder("data") / "input_images/run"
    stem = results_folder("metrics") / "input_noise_table1"
    record = stem.with_name("input_noise_provenance.json")
    if (folder / "scores.parquet").exists():
        scores = pd.read_parquet(folder / "scores.parquet")
        published = pd.read_csv("published/input_noise_table1.csv")
        write_image_table(scores, published, param("profile.input_images", ImageStudy), stem)
    elif stem.with_suffix(".csv").exists():
        print(f"{NOT_RUN} The existing table stays as it is.")
        if not record.exists():
            write_text(record, '{"commit": null}\n')
        return
    else:  # DVC needs the outputs to exist.
        empty = pd.DataFrame(columns=["dataset"])
        write_table(stem, NOT_RUN, empty, empty)
    provenance.gather(record, [folder], "seed", "profile.input_images")


if __name__ == "__main__":
    run(main)
