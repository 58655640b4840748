"""Corrections of real measurement error, if the user has the Framingham readings."""

from pathlib import Path

import pandas as pd

from endebias.study.input_noise.framingham import RESAMPLES, pressure_slopes, read_framingham
from endebias.study.reporting.tables import write_markdown
from stages.common import in_checkout, param, provenance, run

FOLDER = Path("metrics/input_noise/framingham")


def main() -> None:
    source = param("sources.framingham", Path | None)
    if source is None:
        print("Skipped: sources.framingham is not set. The existing table stays as it is.")
        FOLDER.mkdir(parents=True, exist_ok=True)  # DVC needs the output to exist.
        return
    seed = param("seed", int)
    readings, disease = read_framingham(in_checkout(source))
    slopes = pressure_slopes(readings, disease, seed)
    text = map("{:.3f} ± {:.3f}".format, slopes["slope"], slopes["standard_error"])
    shown = pd.DataFrame({"Method": slopes["method"], "Slope": list(text)})
    caption = (
        f"Framingham, {len(disease)} people: log odds of heart disease per unit of blood pressure, "
        f"adjusted for smoking, ± the standard error over {RESAMPLES} resamples (seed {seed})."
    )
    write_markdown(FOLDER / "slopes.md", caption, shown)
    provenance.gather(FOLDER / "provenance.json", [], "seed")


if __name__ == "__main__":
    run(main)
