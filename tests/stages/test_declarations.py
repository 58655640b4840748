"""dvc.yaml, params.yaml and the profiles agree with the code and with each other."""

import ast
import shutil

import pytest
import yaml

from endebias.core.errors import EndebiasError
from endebias.end import steps
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from stages import check_params, common
from tests.stages.checkout import PROFILES, ROOT, Checkout
from tests.stages.imports import module_file, reachable

PARAMS = yaml.safe_load((ROOT / "params.yaml").read_text())
STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]


def undeclared(stage, method):
    modules = [stage["cmd"].split()[2]]
    modules += [f"endebias.methods.{method}"] * (modules == ["stages.train"])
    modules += [f"endebias.study.real.{team}" for team in stage.get("matrix", {}).get("team", [])]
    if "stages/source.py" in stage["deps"]:
        modules += [f"endebias.datasets.{name}" for name in plugins.names("datasets")]
    files = reachable(set(map(module_file, modules)))
    deps = [dep.replace("${item.method}", method) for dep in stage["deps"]]
    code = (f for f in files if f.name != "__init__.py" or len(ast.parse(f.read_text()).body) > 1)
    return {str(file) for file in code if not any(map(file.is_relative_to, deps))}


@pytest.mark.parametrize("name", STAGES)
def test_deps_cover_imports(name):
    methods = check_params.ROBUST
    if not name.endswith("robust"):
        methods = sorted(set(plugins.names("methods")) - set(methods))
    assert not set().union(*(undeclared(STAGES[name], method) for method in methods))


def test_the_committed_params_are_quicks():
    assert (PARAMS["noise"], PARAMS["seed"], PARAMS["profile"]) == (0.2, 0, PROFILES["quick"])


def test_a_profile_replaces_the_previous_one_whole(tmp_path):
    checkout = Checkout.new(tmp_path, {})
    for name in ("cpu", "real", "quick"):
        checkout.run(f"python -m stages.parallel -S profile={name} check_params")
        assert yaml.safe_load((tmp_path / "params.yaml").read_text())["profile"] == PROFILES[name]


def test_dvc_yaml_is_short():
    assert len((ROOT / "dvc.yaml").read_text().splitlines()) <= 300


def test_a_dry_run_works_in_a_fresh_clone(tmp_path):
    checkout = Checkout.new(tmp_path, {})
    shutil.copytree(ROOT / "metrics/quick", tmp_path / "metrics/quick")
    assert "stages.report" in checkout.run("dvc repro --dry")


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
