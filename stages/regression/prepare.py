"""A regression's inputs, and the labels of its folds."""

from stages import features, labels
from stages.common import run


def main(scenario: str) -> None:
    features.main(scenario)
    labels.main(scenario)


if __name__ == "__main__":
    run(main)
