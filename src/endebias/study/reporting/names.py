"""How methods and rules appear in tables and figures."""

from math import isnan

from endebias.study.common.records import EMPTY_SET

METHODS = {
    "erm": "ERM",
    "gce": "GCE",
    "lff": "LfF",
    "jtt": "JTT",
    "jtt_50": "JTT, 50 copies",
    "hard": "hard",
    "end": "END",
    "end_without_both": "END without both",
    "end_without_regulariser": "END without regulariser",
    "end_without_mae": "END without MAE",
    "group_dro": "GroupDRO",
    "group_balanced": "Group-balanced ERM",
    "dfr": "DFR",
    "afr": "AFR",
    "xrm": "XRM",
    "label_spreading": "Label spreading",
    "cleanlab": "cleanlab, then ERM",
    "robust": "Robust",
    "robust_given_attribute": "Robust, given the attribute",
}
PAPER_METHODS = ["erm", "gce", "lff", "jtt", "end"]
HEADLINE = [*PAPER_METHODS, "robust"]
ABLATION = ["jtt", "end_without_both", "end_without_regulariser", "end_without_mae", "end"]
RULES = {
    "groups": "clean validation labels and groups",
    "worst_class": "noisy validation labels",
    "inferred_groups": "noisy validation labels, groups inferred",
}


def method_name(method: str) -> str:
    return METHODS.get(method, method)


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def with_empty_sets(text: str, empty: int, repeats: int) -> str:
    """A cell's text, which covers only the repeats that have a final model."""
    if empty == repeats:
        return EMPTY_SET
    return f"{text} ({EMPTY_SET} in {empty} of {repeats})" if empty else text


def with_spread(mean: float, deviation: float) -> str:
    """Empty if there is no mean; a single run has no deviation."""
    if isnan(mean):
        return ""
    return f"{mean:.3f}" if isnan(deviation) else f"{mean:.3f} ± {deviation:.3f}"
