import pytest

from endebias.core.errors import EndebiasError
from endebias.input_noise.classifier import InputNoiseClassifier
from endebias.study.input_noise.framingham import pressure_slopes, read_framingham

HEADER = "disease,sbp1,sbp2,smoking\n"


def test_two_readings_steepen_the_slope(real_data):
    readings, disease = read_framingham(real_data / "framingham/framingham.csv")
    slopes = pressure_slopes(readings, disease, seed=0, resamples=2).set_index("method")["slope"]
    assert slopes["Naive, mean of both readings"] == pytest.approx(1.66, abs=0.01)
    assert slopes["Regression calibration"] == pytest.approx(1.91, abs=0.01)
    assert 1.75 < slopes["SIMEX"] < 2
    model = InputNoiseClassifier().fit(readings[:, 0], disease, X_repeat=readings[:, 1])
    assert model.coef_[0, 0] == pytest.approx(1.91, abs=0.01)


@pytest.mark.parametrize("marks", [",.", ";,"], ids=["write.csv", "write.csv2"])
def test_the_file_is_read_as_r_writes_it(marks, tmp_path):
    path = tmp_path / "framingham.csv"
    text = '"","disease","sbp1","sbp2","smoking"\n"1",0,0.5,0.25,1\n\n"2",1,-1,-2,0\n'
    path.write_text(text.translate(str.maketrans(",.", marks)))
    readings, disease = read_framingham(path)
    assert readings.tolist() == [[[0.5, 1], [0.25, 1]], [[-1, 0], [-2, 0]]]
    assert disease.tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ill,sbp1,sbp2,smoking\n0,1,1,0\n", "no column 'disease'"),
        (HEADER, "no rows"),
        (HEADER + "0,1,1,0\n1,NA,1,0\n", "line 3.*sbp1.* must be a number"),
        (HEADER + "2,1,1,0\n", "line 2.* 0 or 1"),
        (HEADER + "0,1,1,0,1\n", "has no name in the header"),
        (HEADER + "0,1,1,0\n", "with and without"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    (path := tmp_path / "framingham.csv").write_text(text)
    with pytest.raises(EndebiasError, match=message):
        read_framingham(path)
