"""One script a DVC stage: read params, call the library, write outputs."""

import os
import sys
from pathlib import Path

# `dvc exp run --temp` copies the checkout, and an editable install would import the original.
sys.path.insert(0, str(Path(__file__).parent.parent / "src"))

# Sums depend on the number of threads, and results must not depend on the machine's size.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
