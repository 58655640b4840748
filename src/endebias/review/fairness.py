"""On whom the accusations fall."""

import pandas as pd
from scipy.stats import fisher_exact

UNEVEN, CHANCE = 1.5, 0.001  # a ratio of rates, and its p-value


def accusations(rows: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Counts of rows, `mislabelled` and `check`, by group and given label."""
    flags = pd.DataFrame(
        {"rows": 1} | {kind: rows.verdict == kind for kind in ("mislabelled", "check")}
    )
    return (
        flags.groupby([groups.to_numpy(), rows.label.to_numpy()])
        .sum()
        .rename_axis(["group", "label"])
    )


def unevenness(counts: pd.DataFrame) -> list[str]:
    """For each label, a warning if one group's rows are suspected much more often than the rest."""
    found = []
    for label, block in counts.groupby("label"):
        suspected = block.mislabelled + block.check
        cases = []
        for (group, _), inside, size in zip(block.index, suspected, block.rows, strict=True):
            outside, rest = suspected.sum() - inside, block.rows.sum() - size
            if rest and inside / size > UNEVEN * outside / rest:
                chance = fisher_exact([[inside, size - inside], [outside, rest - outside]]).pvalue
                cases.append((chance, group, inside / size, outside / rest))
        if cases and min(cases)[0] < CHANCE:
            _, group, rate, others = min(cases)
            found.append(
                f"Suspicion falls unevenly: on {rate:.1%} of the rows labelled {label!r} in "
                f"{group!r}, and {others:.1%} of those elsewhere. A label that is rarer in a "
                "group is suspected more there, so have a person check before any is changed."
            )
    return found
