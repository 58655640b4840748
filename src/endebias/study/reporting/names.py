"""How methods, data sets and rules appear in tables and figures."""

from collections.abc import Iterable
from math import isnan
from zlib import crc32

import pandas as pd

from endebias.study.common.records import EMPTY_SET

# The name and the colour of each method that ships with the project.
METHODS = {
    "erm": ("ERM", "#555555"),
    "gce": ("ERM (GCE)", "#e69f00"),
    "lff": ("LfF", "#56b4e9"),
    "jtt": ("JTT", "#d55e00"),
    "hard": ("Hard", "#a04600"),
    "end": ("END", "#0072b2"),
    "end_without_both": ("END (w/o both)", "#b3d4e8"),
    "end_without_regulariser": ("END (w/o reg)", "#80b8d8"),
    "end_without_mae": ("END (w/o MAE)", "#4d9cc9"),
    "group_dro": ("GroupDRO", "#882255"),
    "group_balanced": ("Group-balanced ERM", "#8c6d31"),
    "dfr": ("DFR", "#cc79a7"),
    "afr": ("AFR", "#999933"),
    "xrm": ("XRM", "#332288"),
    "label_spreading": ("Label spreading", "#aa4499"),
    "cleanlab": ("cleanlab, then ERM", "#ccbb44"),
    "robust": ("Robust", "#009e73"),
    "robust_given_attribute": ("Robust, given the attribute", "#005a41"),
}
OTHER_COLOURS = ["#000000", "#e7298a", "#7b3fe4", "#66a61e", "#b2182b", "#17becf", "#bc80bd"]
PAPER_METHODS = ["erm", "gce", "lff", "jtt", "end"]
ABLATION = ["jtt", "end_without_both", "end_without_regulariser", "end_without_mae", "end"]
DATASETS = {
    "waterbirds": "Waterbirds",
    "celeba": "CelebA",
    "davis": "Davis",
    "kiba": "KIBA",
    "colored_mnist": "Colored MNIST",
    "rand_health": "RAND health",
}
RULES = {
    "groups": "clean validation labels and groups",
    "worst_class": "noisy validation labels",
    "inferred_groups": "noisy validation labels, groups inferred",
}


def method_name(method: str) -> str:
    return METHODS[method][0] if method in METHODS else method


def colour(method: str) -> str:
    """It follows from the name alone, so it is the same in every figure."""
    if method in METHODS:
        return METHODS[method][1]
    return OTHER_COLOURS[crc32(method.encode()) % len(OTHER_COLOURS)]


def table1_methods(methods: Iterable[str]) -> list[str]:
    """The paper's five, then those that a user added. The rest belong to the leaderboard."""
    return [*PAPER_METHODS, *dict.fromkeys(method for method in methods if method not in METHODS)]


def dataset_name(dataset: str) -> str:
    return DATASETS.get(dataset, dataset)


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def with_empty_sets(text: str, scored: int, repeats: int) -> str:
    """A cell's text, which covers only the repeats that have a final model."""
    if not scored:
        return EMPTY_SET
    return text if scored == repeats else f"{text} [{scored}/{repeats}]"


def empty_sets_note(scored: pd.Series, repeats: pd.Series | int) -> str:
    """The end of a caption, if `with_empty_sets` has marked one of its cells."""
    if ((scored > 0) & (scored < repeats)).any():
        return f" A cell marked [k/n] covers k of n runs; the others had an {EMPTY_SET}."
    return ""


def with_spread(mean: float, deviation: float) -> str:
    """Empty if there is no mean; a single run has no deviation."""
    if isnan(mean):
        return ""
    return f"{mean:.3f}" if isnan(deviation) else f"{mean:.3f} ± {deviation:.3f}"
