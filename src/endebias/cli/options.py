"""The options that several commands share."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from endebias.core.notices import notice
from endebias.data.formats.dialect import Dialect


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The last value of an option wins, as is usual, but not in silence."""
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                used = values[option.name]
                notice(f"{option.opts[0]} was given {times} times, but takes one: using {used!r}.")
        return super().parse_args(ctx, args)


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Each field of a parameter that is a dataclass becomes an option. Typer has no such groups."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def with_groups(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    flat = [q for p in own for q in (fields[p.name].values() if p.name in groups else [p])]
    named = [p.replace(kind=p.KEYWORD_ONLY) for p in flat]
    with_groups.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    with_groups.__annotations__ = {p.name: p.annotation for p in flat}
    return with_groups


Method = StrEnum("Method", ["robust", "end", "plain"])
Learner = StrEnum("Learner", ["auto", "linear", "trees"])
Task = StrEnum("Task", ["classification", "regression"])
Mark = StrEnum("Mark", ["point", "comma"])
Inputs = StrEnum("Inputs", ["precise", "noisy"])
Shares = StrEnum("Shares", ["balanced", "real"])


def column(text: str) -> Any:
    return Option(metavar="COLUMN", help=text)


def columns(text: str) -> Any:
    return column(f"{text} May be repeated.")


def file(text: str) -> Any:
    return Option(metavar="FILE", help=text)


DATA = "A CSV, TSV, JSON Lines, xlsx or Parquet table, an .npz with X and y, or a folder of images."
Data = Annotated[Path, Argument(metavar="DATA", help=DATA)]
Target = Annotated[str | None, column("The labels. A folder or an .npz needs none.")]
Groups = Annotated[list[str] | None, columns("A known attribute, such as the site. Not an input.")]
Ignore = Annotated[list[str] | None, columns("Leave this column out.")]
Categorical = Annotated[list[str] | None, columns("Read this as categories.")]
Text = Annotated[list[str] | None, columns("Read this as prose.")]
Identifier = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="Copy this to the output.")
]
Labels = Annotated[list[str] | None, columns("Another annotator's labels, with gaps.")]
Annotator = Annotated[
    str | None, column("Who gave each row's label. Rows of one --id are one item.")
]
Verified = Annotated[str | None, column("The true class of checked rows; empty elsewhere.")]
Decisions = Annotated[Path | None, file("Checked rows, as downloaded from the audit's report.")]
Corrected = Annotated[
    Path | None,
    file("Write a copy of the data, in its format or as .csv, with the checked classes."),
]
Errors = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=SD", help="The standard deviation of its error. May be repeated."),
]
Readings = Annotated[
    list[str] | None,
    Option(metavar="NAME=A,B", help="Columns that are readings of one thing. May be repeated."),
]
Precise = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=NOISY", help="Its precise value, in some rows. May be repeated."),
]
PredictFrom = Annotated[
    Inputs | None, Option(help="With those three: which values the model will get.")
]
Cue = Annotated[str, Option(metavar="auto|accept|off|COLUMN", help="Which cue to remove.")]
TrustLabels = Annotated[bool, Option("--trust-labels", help="Every label is right.")]
FoldBy = Annotated[
    str | None, column("Hold out a person, site or period as a whole. Not an input.")
]
Learns = Annotated[Learner, Option(help="auto takes trees if they fit held-out rows better.")]
Kind = Annotated[Task | None, Option(help="Needed if a target of numbers could be either.")]
Decimal = Annotated[Mark | None, Option(help="Needed if 1,234 or 1.234 could be either.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of a text file, such as cp1251.")]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="What stands for no value, in place of NA, null and the like."),
]
Backbone = Annotated[str, Option(metavar="NAME", help="The pretrained network for images.")]
Encoder = Annotated[str, Option(metavar="NAME", help="The sentence encoder for prose.")]
Device = Annotated[
    str, Option(metavar="NAME", help="For those networks: auto, cpu, cuda[:N], mps.")
]
Flag = Annotated[
    str | None,
    Option(metavar="CLASS", help="The class for --flag-share or --cost-ratio. [default: yes or 1]"),
]
FlagShare = Annotated[
    float | None, Option(metavar="SHARE", help="Flag this share of the rows, such as 0.1.")
]
CostRatio = Annotated[
    float | None, Option(metavar="RATIO", help="A miss costs this many false alarms.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For all random choices.")]


def dialect(decimal: str | None, encoding: str | None, missing: list[str] | None) -> Dialect:
    return Dialect(decimal, encoding, tuple(missing or ()))


@contextmanager
def on_device(name: str) -> Iterator[None]:
    from endebias.data.columns.embedded import device

    if name != "auto":  # A wrong name is refused even if the data needs no network.
        from endebias.training.devices import choose_device

        choose_device(name)
    token = device.set(name)
    try:
        yield
    finally:
        device.reset(token)
