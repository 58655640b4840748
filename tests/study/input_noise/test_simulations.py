from pathlib import Path

import pandas as pd
import pytest

from endebias.core.errors import EndebiasError
from endebias.study.input_noise.reports.comparison import (
    accuracy_figure,
    worst_gaps,
    write_comparison,
)
from endebias.study.input_noise.reports.paper import KEYS, PUBLISHED_SETTINGS, write_paper_tables
from endebias.study.input_noise.settings import Design, InputNoise
from endebias.study.input_noise.synthetic.comparison import compare_corrections
from endebias.study.input_noise.synthetic.paper import paper_tables

PUBLISHED = Path(__file__).parents[3] / "published/input_noise.csv"


def settings(situations=PUBLISHED_SETTINGS["situations"], **design):
    given = {key: value for key, value in PUBLISHED_SETTINGS.items() if key in Design.model_fields}
    return InputNoise(
        design=given | {"repetitions": 100, "test_rows": 200} | design,
        paper={
            "precise_rows": 10_000,
            "sizes": [5000, 10_000, 20_000, 30_000, 40_000],
            "situations": situations,
        },
        comparison={"sizes": [0, 100], "shown": 100, "simex_draws": 1},
        bounds={"levels": [1], "sizes": [10], "repetitions": 2},
    )


def read(path):
    return pd.read_csv(path, dtype={"table": str})


def rows(path):
    lines = path.read_text(encoding="utf-8").splitlines()[2:]
    return [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in lines]


@pytest.fixture(scope="module")
def corrections():
    return compare_corrections(settings().design, settings().comparison, seed=1)


def test_the_549_published_cells_are_reproduced(tmp_path):
    full = settings()
    results = paper_tables(full.design, full.paper, seed=0)
    summary = write_paper_tables(results, read(PUBLISHED), full, tmp_path)

    written, published = read(tmp_path / "results.csv"), read(PUBLISHED)
    assert list(written) == list(published)
    gaps = (written.set_index(KEYS) - published.set_index(KEYS))["value"].dropna().abs()
    assert len(gaps) == summary["published_cells"] == 549
    assert gaps.mean() <= 0.4
    assert gaps.max() <= 2.5
    assert summary["mean_gap"] == pytest.approx(gaps.mean(), abs=1e-3)
    assert rows(tmp_path / "tables/table2.md")[4][:4] == ["published", "96.64", "87.28", "95.10"]
    spans, _, heading, ours, *rest = rows(tmp_path / "tables/tableE4.md")
    assert [spans[1], spans[5], heading] == ["Accuracy (%)", "Precision (%)", ["Case", *"12341234"]]
    cell = written.query("table == 'E.4' and case == 1 and column == 'situation2'")
    assert ours[6] == f"{cell.set_index('metric')['value']['precision']:.2f}"
    assert rest[11][1] == "Recall (%)"


@pytest.mark.parametrize("loss", ["hinge", "exponential"])
def test_other_losses_rank_alike_and_show_no_published_figure(tmp_path, loss):
    small = settings(loss=loss, repetitions=2, additive=[(-1, 0.2)], berkson=[(-1, 1)])
    results = paper_tables(small.design, small.paper, seed=0)
    accuracy = results.query("table == '3' and metric == 'accuracy'").set_index("column")["value"]
    assert min(accuracy["true"], accuracy["corrected"]) > accuracy["naive"] + 10
    assert write_paper_tables(results, read(PUBLISHED), small, tmp_path)["published_cells"] == 0


def test_the_seed_decides_the_results():
    small = settings(repetitions=2, additive=[(-1, 0.2)], berkson=[(-1, 1)])
    first, again, other = (paper_tables(small.design, small.paper, seed) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_situation_cannot_make_a_deviation_negative():
    small = settings(situations=[(0, -0.5)], repetitions=2)
    with pytest.raises(EndebiasError, match="Situation 1 gives additive case 1"):
        paper_tables(small.design, small.paper, seed=0)


def test_the_corrections_meet_their_targets_in_all_12_cases(corrections):
    accuracy = corrections.set_index(["method", "precise_rows", "model", "case"])["value"]
    accuracy = accuracy.sort_index()
    calibration = accuracy["true", 0] - accuracy["calibration_model", 0]
    better = accuracy["precise", 100].combine(accuracy["pooled", 100], max)
    weighted = better - accuracy["weighted", 100]
    assert len(calibration) == len(weighted) == 12
    assert calibration.max() <= 0.5
    assert weighted.max() <= 0.3
    assert list(worst_gaps(corrections).values()) == [calibration.max(), weighted.max()]


def test_on_noisy_inputs_the_naive_classifier_is_the_better_one(corrections):
    alone = corrections.query("precise_rows == 0")
    accuracy = alone.pivot_table("on_noisy_inputs", ["model", "case"], "method")
    assert (accuracy["naive"] > accuracy["calibration_model"] + 5).all()


def test_the_table_shows_every_method_and_the_figure_a_few(corrections, tmp_path):
    write_comparison(corrections, settings(), tmp_path / "table.md")
    first = corrections.query("method == 'weighted' and precise_rows == 100").iloc[0]
    text = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert f"{first['value']:.2f} ± {first['standard_error']:.2f}" in text
    assert len(rows(tmp_path / "table.md")[0]) == 1 + corrections["method"].nunique()
    assert len(accuracy_figure(corrections).axes[0].lines) == 5
