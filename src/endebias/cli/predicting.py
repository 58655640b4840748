"""`endebias predict`."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from endebias.cli.terminal import say
from endebias.core.csv import write_csv
from endebias.inputs.notices import counted
from endebias.inputs.reading import read_table
from endebias.saved.model import Model
from endebias.saved.outputs import check_csv


def run(folder: Path, data: Path, decimal: str | None, out: Path) -> None:
    check_csv(out, data)
    model = Model.read(folder)
    table = read_table(data, model.column_names(), decimal)
    outputs, classes = model.outputs(table), model.about.classes
    if classes:
        frame = pd.DataFrame(softmax(outputs, axis=1), columns=[f"p_{name}" for name in classes])
        frame.insert(0, "prediction", np.array(classes, object)[outputs.argmax(axis=1)])
    else:  # As text, because a price or a date needs more than the writer's six digits.
        frame = pd.DataFrame({"prediction": np.char.mod("%.10g", outputs[:, 0])})
    if data.is_dir():
        frame["image"] = table.cells.image.to_numpy()
    write_csv(frame, out)
    say(f"Wrote {counted(len(frame), 'prediction')} to {out}")
