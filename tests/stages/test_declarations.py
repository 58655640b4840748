"""dvc.yaml, params.yaml and the profiles agree with the code and with each other."""

import shutil

import pytest
import yaml

from endebias.core.errors import EndebiasError
from endebias.end import steps
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from stages import check_params, common
from tests.stages.checkout import PROFILES, ROOT, Checkout, short

PARAMS = yaml.safe_load((ROOT / "params.yaml").read_text())
PIPELINES = [ROOT / "dvc.yaml", *ROOT.glob("stages/*/dvc.yaml")]


@pytest.mark.parametrize("path", PIPELINES, ids=lambda path: path.parent.name)
def test_a_stage_depends_on_the_code_that_it_runs(path):
    for name, stage in yaml.safe_load(path.read_text())["stages"].items():
        script = stage["cmd"].split()[2]
        code = {dep.removeprefix("data/fingerprints/") for dep in stage.get("deps", [])}
        assert script in code or name == "fingerprint", name
        if script == "stages.train":
            assert "endebias.methods.${item.method}" in code, name


@pytest.mark.parametrize("path", PIPELINES, ids=lambda path: path.parent.name)
def test_a_pipeline_has_no_anchors(path):
    assert not any(isinstance(token, yaml.AnchorToken) for token in yaml.scan(path.read_text()))


def test_the_committed_params_are_quicks():
    assert (PARAMS["noise"], PARAMS["seed"], PARAMS["profile"]) == (0.2, 0, PROFILES["quick"])


def test_a_profile_replaces_the_previous_one_whole(tmp_path):
    checkout = Checkout.new(tmp_path, {})
    for name in ("cpu", "real", "quick"):
        checkout.run(f"python -m stages.parallel -S profile={name} check_params")
        assert yaml.safe_load((tmp_path / "params.yaml").read_text())["profile"] == PROFILES[name]


def test_a_dry_run_in_a_fresh_clone_reaches_every_study(tmp_path):
    checkout = Checkout.new(tmp_path, {})
    for folder in ("metrics", "plots"):  # A clone has the committed results.
        shutil.copytree(ROOT / folder, tmp_path / folder, dirs_exist_ok=True)
    planned = checkout.stages_run("dvc repro --dry")
    declared = checkout.run("dvc stage list --all --name-only").replace("@papers", "").split()
    assert {"report", "regression:report", "toys:theory", "input_noise:table1"} < planned
    assert planned == short(declared)


@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_is_valid(name, monkeypatch):
    monkeypatch.setattr(common, "all_params", lambda: PARAMS | {"profile": PROFILES[name]})
    check_params.check()


@pytest.mark.parametrize("name", ["quick", "cpu", "tuned"])
def test_baselines_get_as_many_trials_as_end(name):
    profile = PROFILES[name]
    for section in (profile, profile["regression"]):
        for data in [*section["datasets"], *section.get("harder", {}).get("datasets", [])]:
            counts = {
                len(
                    trials(
                        (steps if m == "end" else plugins.load("methods", m)).Settings,
                        data,
                        section[m],
                        extra,
                    )
                )
                for m in [*section["methods"]["baselines"], "end"]
                for extra in [{"tau": section["tau"]} if m == "end" else {}]
            }
            assert len(counts) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"noise": 1}, "noise: Input should be less than 1"),
        ({"noise": -0.1}, "noise: Input should be greater than or equal to 0"),
        ({"nosie": 0.3}, "Unknown params key 'nosie'. Did you mean 'noise'"),
        ({"rates": [0, 0.1, 0.2, 0.3, 0.4]}, "rates: List should have at most 4"),
        ({"profile.methods.baselines": ["jt"]}, "Unknown baseline method 'jt'. Did you mean 'jtt'"),
        ({"profile.datasets": ["birds"]}, "Unknown data set 'birds'"),
        ({"profile.datasets": ["adult.by_grup"]}, "Unknown corruption 'by_grup'"),
        ({"profile.erm.rate": 1}, "Unknown setting of profile.erm 'rate'"),
        ({"profile.erm.lr": -1}, "lr of profile.erm"),
        ({"profile.tau": []}, "profile.tau"),
    ],
)
def test_bad_params_are_named(change, message, tmp_path, monkeypatch):
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(PARAMS))
    Checkout(tmp_path).set(change)
    changed = yaml.safe_load((tmp_path / "params.yaml").read_text())
    for module in (common, check_params):
        monkeypatch.setattr(module, "all_params", lambda: changed)
    with pytest.raises(EndebiasError, match=message):
        check_params.check()
