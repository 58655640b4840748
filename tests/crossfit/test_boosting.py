import sys

import pytest

from endebias import EndebiasError
from endebias.crossfit.boosting import import_lightgbm


@pytest.mark.parametrize(("system", "package"), [("linux", "libgomp1"), ("darwin", "libomp")])
def test_without_openmp_the_error_says_what_to_install(system, package, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("import ctypes; ctypes.CDLL('libabsent.so.1')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr("endebias.crossfit.boosting.sys.platform", system)
    with pytest.raises(EndebiasError, match=f"install {package}.*libabsent"):
        import_lightgbm()
