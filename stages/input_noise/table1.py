"""Write the input-noise paper's Table 1."""

import pandas as pd

from endebias.study.input_noise.reports.images import CELL, image_means, write_image_table
from endebias.study.input_noise.settings import ImageStudy
from stages.common import param, provenance, results_folder, run


def main() -> None:
    folder = results_folder("data") / "input_images/run"
    stem = results_folder("metrics") / "input_noise_table1"
    record = stem.with_name("input_noise_provenance.json")
    published = pd.read_csv("published/input_noise_table1.csv")
    if (folder / "scores.parquet").exists():
        means = image_means(pd.read_parquet(folder / "scores.parquet"), published)
    elif record.exists():
        print("No images were scored, so the existing table stays as it is.")
        return
    else:
        means = pd.DataFrame(columns=[*CELL, "value", "deviation", "published"])
    write_image_table(means, published, param("profile.input_images", ImageStudy), stem)
    provenance.gather(record, [folder], "seed", "profile.input_images")


if __name__ == "__main__":
    run(main)
