import numpy as np
import pandas as pd

from endebias import audit
from endebias.review.naming import describe
from endebias.review.traits import Columns, traits


def test_a_planted_weak_group_is_usually_named_first_and_is_then_measured():
    """In the other draws, the end of a good predictor takes its place."""
    named_first = []
    for rng in map(np.random.default_rng, range(8)):
        y = rng.integers(2, size=6000)
        X = pd.DataFrame(
            {"housing": rng.choice(["yes", "no"], 6000), "age": rng.integers(21, 74, 6000)}
        )
        blind = ((X.housing == "yes") & (X.age > 60)).to_numpy()
        X["income"] = rng.normal(4 * y * ~blind)
        group = audit(X, y, estimator=None, cue="off").groups.iloc[0]
        named_first.append("income" not in group.description)
        if named_first[-1]:
            named = X.eval(group.description.replace("= yes", "== 'yes'"))
            assert (named & blind).sum() / (named | blind).sum() > 0.85
            assert (group.rows, group.weakest_class, group.before < 0.4) == (named.sum(), 1, True)
    assert sum(named_first) >= 5


def test_a_cue_in_a_table_is_named_by_its_column(loans):
    groups = audit(loans.frame.drop(columns="repaid"), loans.frame.repaid).groups
    cues = groups[groups.kind == "cue"].set_index("description").rows
    assert cues.to_dict() == {
        f"branch = {k}": n for k, n in loans.frame.branch.value_counts().items()
    }


def test_texts_are_described_by_their_telling_words():
    rng = np.random.default_rng(0)
    inside = np.arange(400) < 100
    texts = [
        " ".join([*rng.choice(["good", "bad", "slow"], 2), "pizza" if row else "hotel"])
        for row in inside
    ]
    known = traits(
        Columns(pd.DataFrame(index=range(400)), pd.DataFrame({"review": texts})), np.arange(400)
    )
    assert describe(inside, known).startswith("review with words like “pizza”")
