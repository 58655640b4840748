import pytest

from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.study.common.trials import trials


def test_lists_are_axes_and_later_values_win():
    shared = {"epochs": 5, "lr": 9, "per_dataset": [{"dataset": "a", "epochs": 7}]}
    own = {"lr": [1, "1e-05"], "weight_decay": [0, 2], "per_dataset": [{"dataset": "b", "lr": 3}]}
    found = [(t.epochs, t.lr, t.weight_decay) for t in trials(Trial, "a", shared, own)]
    assert found == [(7, 1, 0), (7, 1, 2), (7, 1e-5, 0), (7, 1e-5, 2)]


@pytest.mark.parametrize("section", [{"epochs": [1, 2]}, {"lr": []}])
def test_a_search_over_the_shared_schedule_or_over_nothing_is_refused(section):
    with pytest.raises(EndebiasError, match=next(iter(section))):
        trials(Trial, "a", section)
