"""Fit the Gamma, and write the SCF set of each repeat and candidate τ."""

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.end import scf
from stages.common import param, run
from stages.common.cell import Cell
from stages.common.schema import Taus


def scf_sets(values: np.ndarray, taus: list[float], variant: str) -> np.ndarray:
    try:
        return scf.Gamma.fit(values).tails(values, taus)
    except EndebiasError:
        if variant == "end":
            raise
        # The ablation's identifier has collapsed, so no row stands out.
        return np.zeros((len(taus), len(values)), bool)


def main(scenario: str, rate: str, variant: str) -> None:
    cell = Cell(scenario, rate)
    taus = param(cell.key("tau"), Taus)
    with atomic_folder(cell.path(variant, "select/sets")) as folder:
        for repeat in range(len(cell.observed().labels)):
            snapshots = np.load(cell.path(variant, "identify/snapshots", f"repeat{repeat}.npy"))
            values = scf.uncertainty(snapshots)
            sets = scf_sets(values, taus, variant)
            for tau in np.array(taus)[~sets.any(axis=1)]:
                print(f"Repeat {repeat}: the SCF set is empty at τ = {tau}, so that τ is skipped.")
            np.savez(folder / f"repeat{repeat}.npz", uncertainty=values, taus=taus, sets=sets)


if __name__ == "__main__":
    run(main)
