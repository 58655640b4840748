"""Each public name has an example in its docstring, and that runs."""

import doctest
import sys
from pkgutil import resolve_name

import pytest
import torch

import endebias


@pytest.mark.parametrize("name", [*endebias.__all__, "metrics.held_out", "metrics.true_scores"])
def test_the_example_runs(name):
    found = resolve_name(f"endebias.{name}")
    module = sys.modules[getattr(found, "__module__", found.__name__)]
    runner = doctest.DocTestRunner()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for example in doctest.DocTestFinder().find(found, globs=dict(vars(module))):
            runner.run(example)
    assert runner.tries and not runner.failures
