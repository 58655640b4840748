"""What review, several annotators and a user's own loop gain, on the data of the profile `real`.

python -m benchmarks.review budget | annotators --real FOLDER | own_loop
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits
from torch.utils.data import TensorDataset

from benchmarks.robust_cases import spread
from endebias import RobustClassifier, scf_weights, training_targets
from endebias.core.data import TEST, Truth
from endebias.datasets._about import About
from endebias.review.verdicts import review_order
from endebias.study.real import peers
from endebias.study.real.cases import Draw, draws
from endebias.study.real.scores import model_scores
from endebias.study.real.settings import Benchmark
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.tables import write_table

METRICS, PLOTS = Path("metrics/review"), Path("plots/review")
BUDGETS = (100, 400, 1600)
REVIEWED = {
    "adult": "flipped by group",
    "celeba_dinov2": "flipped by group",
    "noisyag_news": "real",
}


def prepared(name: str) -> Path:
    return Path("data/real/classification", name, "features/prepared")


def draws_of(name: str, case: str) -> Iterator[Draw]:
    return (draw for draw in draws(prepared(name), Benchmark(), seed=1) if draw.case == case)


def sources(*names: str) -> str:
    return " ".join(f"{name}: {About.read(prepared(name)).inputs}." for name in names)


def refit(draw: Draw, rows: np.ndarray) -> tuple[RobustClassifier, float]:
    """With the attribute, and the true class of `rows`."""
    seen, verified = draw.seen, np.full(len(draw.seen.X), np.nan)
    verified[rows] = draw.train.target[rows]
    model = RobustClassifier(seen.seed, estimator="auto")
    model.fit(seen.X, seen.labels, draw.train.attribute, verified=verified)
    return model, model_scores({"test": model.predict_proba(seen.test)}, draw)["worst_group"]


def budget(_: argparse.Namespace) -> None:
    runs = []
    for name, case in REVIEWED.items():
        for draw in draws_of(name, case):
            model, start = refit(draw, np.empty(0, int))
            orders = {
                "endebias": review_order(model),
                "cleanlab": np.argsort(-peers.cleanlab(peers.logistic, draw.seen)["suspicion"]),
                "random": np.random.default_rng(draw.seen.seed).permutation(len(draw.seen.X)),
            }
            for order, size in product(orders, (0, *BUDGETS)):
                score = refit(draw, orders[order][:size])[1] if size else start
                runs.append((f"{name}, {case}", order, size, draw.repeat, score))
    numbers = pd.DataFrame(runs, columns=["Data", "Order", "checked", "repeat", "worst_group"])
    shown = numbers.pivot_table("worst_group", ["Data", "Order"], "checked", spread, sort=False)
    title = "Worst-group test accuracy after so many rows are checked and the model is refitted"
    caption = f"{title}; mean ± deviation over 3 repeats. {sources(*REVIEWED)}"
    write_table(METRICS / "budget", caption, shown.reset_index(), numbers)

    figure, axes = panels(1, len(REVIEWED), f"{title}. Faces and news use frozen networks.")
    for axis, (data, block) in zip(axes[0], numbers.groupby("Data", sort=False), strict=True):
        for order, line in block.groupby("Order", sort=False):
            scores = line.groupby("checked").worst_group.agg(["mean", "std"])
            axis.errorbar(
                scores.index.astype(str),
                scores["mean"],
                scores["std"],
                marker="o",
                capsize=3,
                label=order,
            )
        axis.set(xlabel="Rows checked", ylabel="Worst-group accuracy")
        axis.set_title(data, fontsize=10)
    axes[0, 0].legend()
    save_figure(figure, PLOTS / "budget")


def votes_of(name: str, folder: Path) -> pd.DataFrame:
    """Rows × annotators, as class numbers with gaps."""
    table = pd.read_csv(folder / name / "data.csv.gz")
    if "all_labels" in table:
        cells = [
            dict(vote.split(":") for vote in text.split("|") if vote)
            for text in table.all_labels.fillna("")
        ]
        votes = pd.DataFrame(cells)
    else:
        votes = table.filter(regex="^label")
    numbers = {label: number for number, label in enumerate(sorted(set(table.true_label)))}
    return votes.apply(lambda column: column.map(numbers)).astype(float)


def annotators(arguments: argparse.Namespace) -> None:
    runs, names = [], ("noisyag_news", "music_genre")
    for name, seed in product(names, range(3)):
        folder = prepared(name)
        known = np.load(folder / "split.npy")[0] != TEST
        X, truth = np.load(folder / "features.npy")[known].astype("f4"), Truth.read(folder)[known]
        votes = (
            votes_of(name, arguments.real)[known].dropna(axis=1, how="all").reset_index(drop=True)
        )
        order = np.random.default_rng(seed).permutation(len(X))
        X, votes, target = X[order], votes.iloc[order].reset_index(drop=True), truth.target[order]
        majority = get_majority_vote_label(votes)
        tuned = peers.logistic(X, majority, np.ones(len(X)))
        held_out = cross_val_predict(tuned, X, majority, method="predict_proba")
        crowdlab = get_label_quality_multiannotator(votes, held_out, verbose=False)
        ours = RobustClassifier(seed, estimator="auto").fit(X, votes)
        right = votes.eq(target, axis=0).where(votes.notna()).mean()[votes.count() >= 20]
        results = {
            "Majority vote": (majority, votes.eq(majority, axis=0).where(votes.notna()).mean()),
            "CROWDLAB": (
                crowdlab["label_quality"].consensus_label,
                crowdlab["annotator_stats"].annotator_quality,
            ),
            "endebias": (
                ours.posterior_.argmax(axis=1),
                pd.Series(ours.reliability_, votes.columns),
            ),
        }
        for method, (labels, quality) in results.items():
            runs.append((name, method, (labels == target).mean(), (quality - right).abs().mean()))
    scores = ["Right labels", "Error in reliability"]
    numbers = pd.DataFrame(runs, columns=["Data", "Method", *scores])
    shown = numbers.groupby(["Data", "Method"], sort=False)[scores].agg(spread)
    caption = (
        "The share of training rows whose merged label is right, and the mean error in the share "
        "right of annotators with 20 labels; mean ± deviation over 3 orders of the rows. "
        f"CROWDLAB's quality score is not meant as an accuracy. {sources(*names)}"
    )
    write_table(METRICS / "annotators", caption, shown.reset_index(), numbers)


def train_head(draw: Draw, labels: np.ndarray, weights: np.ndarray) -> float:
    X, targets, mass = (
        torch.tensor(a, dtype=torch.float32) for a in (draw.seen.X, labels, weights)
    )
    head = torch.nn.Linear(X.shape[1], 2)
    optimiser = torch.optim.SGD(head.parameters(), 0.002, 0.9, weight_decay=0.1)
    for _ in range(20):
        for rows in torch.randperm(len(X)).split(128):
            losses = torch.nn.functional.cross_entropy(
                head(X[rows]), targets[rows], reduction="none"
            )
            optimiser.zero_grad()
            (mass[rows] / mass.mean() * losses).mean().backward()
            optimiser.step()
    return model_scores({"test": head(torch.tensor(draw.seen.test)).detach().numpy()}, draw)[
        "worst_group"
    ]


def own_loop(_: argparse.Namespace) -> None:
    runs = []
    for draw in draws_of("waterbirds_dinov2", "flipped evenly"):
        torch.manual_seed(draw.repeat)
        X, y = draw.seen.X, draw.seen.labels
        targets, rows = training_targets(X, y), TensorDataset(torch.tensor(X), torch.tensor(y))
        recipes = {
            "Plain": (np.eye(2)[y], np.ones(len(y))),
            "scf_weights": (np.eye(2)[y], scf_weights(torch.nn.Linear(X.shape[1], 2), rows)),
            "training_targets": (targets.labels, targets.weights),
        }
        runs += [(name, train_head(draw, *recipe)) for name, recipe in recipes.items()]
    numbers = pd.DataFrame(runs, columns=["Recipe", "Worst group"])
    shown = numbers.groupby("Recipe", sort=False).agg(spread).reset_index()
    caption = (
        "Test accuracy of a linear head in a plain torch loop, with 20% flips and each recipe's "
        f"defaults; mean ± deviation over 3 repeats. {sources('waterbirds_dinov2')}"
    )
    write_table(METRICS / "own_loop", caption, shown, numbers)


def main() -> None:
    parts = {part.__name__: part for part in (budget, annotators, own_loop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--real", type=Path, default=Path("real"), help="as sources.real")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
