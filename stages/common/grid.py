"""The cells and methods that the params call for, as dvc.yaml expands them."""

from collections.abc import Iterator

from stages.common import param
from stages.common.cell import Cell


def expected_runs() -> Iterator[tuple[Cell, str]]:
    """Listed from the params, as the folders may hold leftovers of earlier settings."""
    lists = param("profile.methods", dict[str, list[str]])
    methods = [*lists["baselines"], *lists["end"], *lists["robust"]]
    # `0` and `0.0` are two folders but one rate.
    rates = {float(rate): str(rate) for rate in [param("noise"), *param("rates")]}
    for data in param("profile.datasets"):
        for rate in sorted(rates):
            yield from ((Cell(data, rates[rate]), method) for method in methods)
        yield from ((Cell(data, str(param("noise"))), method) for method in lists["ablations"])
    for data in param("profile.harder.datasets"):
        for rate in param("profile.harder.rates"):
            yield from ((Cell(data, str(rate)), method) for method in methods)
