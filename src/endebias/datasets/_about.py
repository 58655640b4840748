"""The description of a prepared data set."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

NetworkKind = Literal["mlp", "backbone", "pair_mlp", "deepdta"]


class About(BaseModel):
    """What a prepared data set is, and which network learns from it."""

    caption: str
    classes: int  # 0 for regression
    groups: list[str]
    too_small: dict[int, int]  # the test rows of each group that is left out of the worst group
    pooled: bool = False  # whether each repeat is a fold with test rows of its own
    published_as: str | None  # its name in the paper's tables, if it is the paper's data
    image_shape: list[int] | None  # set if a row of features is a small picture
    network: NetworkKind
    hidden: list[int]
    backbone: str | None
    first_block: str | None = None  # of the backbone that trains; those before it are cached
    identifier_only: bool = False  # trains the backbone
    kernels: list[int]
    digest: str = ""  # of the inputs

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "about.json").read_bytes())
