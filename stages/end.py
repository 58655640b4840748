"""END's three steps as one stage, wherever their results are not worth keeping apart."""

import os

from stages import debias, identify, select_scf
from stages.common import run
from stages.common.cell import Cell


def main(scenario: str, rate: str, variant: str) -> None:
    # DVC clears a stage's outputs before it starts; a job that Slurm requeues still has them.
    requeued = "SLURM_RESTART_COUNT" in os.environ and "DVC_STAGE" not in os.environ
    if not (requeued and Cell(scenario, rate).path(variant, "identify/snapshots").exists()):
        identify.main(scenario, rate, variant)
    select_scf.main(scenario, rate, variant)
    debias.main(scenario, rate, variant)


if __name__ == "__main__":
    run(main)
