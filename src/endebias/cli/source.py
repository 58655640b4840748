"""The labelled data that `fit` and `audit` start from."""

from dataclasses import dataclass
from pathlib import Path

from endebias.cli.terminal import say
from endebias.inputs.examples import Examples, read_examples
from endebias.inputs.roles import Roles


@dataclass(frozen=True)
class Source:
    path: Path
    target: str | None
    group: str | None
    ignore: list[str] | None
    categorical: list[str] | None
    task: str | None
    decimal: str | None
    backbone: str

    def examples(self) -> Examples:
        examples = read_examples(
            self.path, self.target, [self.group] if self.group else [], self.task, self.decimal
        )
        say(*examples.describe())
        return examples

    def roles(self, examples: Examples) -> Roles:
        roles = examples.roles(self.ignore or [], self.categorical or [], self.backbone)
        say(*roles.describe())
        return roles
