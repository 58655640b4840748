"""Columns that go through a pretrained network. Saved models hold these, so fields only get added.

The features share one deviation, as their relative sizes mean something.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse

from endebias.core.errors import EndebiasError
from endebias.data import BACKBONE, ENCODER
from endebias.data.cells.categories import as_text
from endebias.data.columns.encoder import Encoder
from endebias.data.columns.scaling import Scaling
from endebias.data.columns.terms import Terms
from endebias.data.formats import pictures
from endebias.data.pretrained.pixels import SIDE, Crop, brightest
from endebias.data.pretrained.windows import in_windows
from endebias.data.table import Table

MOST_TERMS = 30_000
MOST_CHARACTERS = 10_000_000  # in a column whose character n-grams are still affordable
TOLERANCE = 0.02  # of a fingerprint; rounding on another machine moves it far less

device = ContextVar("device", default="auto")  # where the networks run; no part of a model


@dataclass(frozen=True)
class Networks:
    backbone: str = BACKBONE
    encoder: str = ENCODER


class Embedded(Encoder):
    width: PositiveInt
    deviation: PositiveFloat
    fingerprint: list[float] | None = None  # Format 1 has none.

    def _check(self, network: Any, name: str) -> None:
        known = self.fingerprint or network.fingerprint
        if not np.allclose(known, network.fingerprint, rtol=0, atol=TOLERANCE):
            raise EndebiasError(
                f"{name!r} no longer gives the features that this model learnt from: its weights "
                "or its library have changed. Go back to the earlier ones, or fit the model again."
            )

    def _scaled(self, features: np.ndarray, name: str) -> np.ndarray:
        if features.shape[1] != self.width:
            raise EndebiasError(f"{name!r} no longer gives {self.width} features.")
        return features / self.deviation


class Picture(Embedded):
    kind: Literal["image"] = "image"
    backbone: str
    revision: str | None = None
    side: PositiveInt = SIDE
    white: PositiveFloat | None = None
    by_backbone: bool = False  # Before format 3, every image was squashed to a square.

    @classmethod
    def learn(cls, table: Table, cells: pd.Series, backbone: str) -> Self:
        from endebias.data.pretrained.features import ImageEncoder

        paths = pictures.existing_images(table, cells)
        white, network = brightest(paths), ImageEncoder(backbone, device=device.get())
        network.crop = replace(network.crop, white=white)
        own = {"revision": network.revision, "side": network.crop.side, "white": white}
        measured = _measured(network, network(paths))
        return cls(name=cells.name, backbone=backbone, by_backbone=True, **own, **measured)

    def cells(self, table: Table) -> pd.Series:
        """By name, or else the only column of images: a table's model can read a folder."""
        found = [cells for _, cells in table.cells.items() if pictures.names_images(cells)]
        return found[0] if len(found) == 1 else table.column(self.name)

    def read(self, table: Table) -> np.ndarray:
        from endebias.data.pretrained.features import ImageEncoder

        paths = pictures.existing_images(table, self.cells(table))
        crop, format1 = (
            Crop.central(self.side, self.white, self.by_backbone),
            self.fingerprint is None,
        )
        network = ImageEncoder(self.backbone, crop, device.get(), format1)
        self._check(network, self.backbone)
        return self._scaled(network(paths), self.backbone)


class Prose(Embedded):
    kind: Literal["text"] = "text"
    encoder: str
    windows: bool = False  # Before format 3, only the start of a long text was read.
    prefix: str = ""  # that the encoder wants before each text
    tfidf: list[Terms] = Field(default_factory=list)  # of words, and of characters

    @classmethod
    def learn(cls, cells: pd.Series, encoder: str) -> Self:
        from endebias.data.pretrained.sentences import usual_prefix

        network = _text_encoder(encoder, device.get(), prefix := usual_prefix(encoder))
        texts = as_text(cells).tolist()
        measured = _measured(network, in_windows(network, texts))
        tfidf = [Terms.learn(texts, "word", MOST_TERMS)]
        if sum(map(len, texts)) <= MOST_CHARACTERS:
            tfidf.append(Terms.learn(texts, "char_wb", MOST_TERMS))
        measured["tfidf"] = list(filter(None, tfidf))
        return cls(name=cells.name, encoder=encoder, windows=True, prefix=prefix, **measured)

    def read(self, table: Table) -> list[str]:
        return as_text(table.column(self.name)).tolist()

    @cached_property
    def terms(self) -> list[str]:
        return [term for each in self.tfidf for term in each.vocabulary]

    def words(self, texts: Sequence[str]) -> Any:
        blocks = [each(texts) for each in self.tfidf]
        return sparse.hstack(blocks, "csr") * np.float32(len(blocks) ** -0.5)

    def dense(self, texts: Sequence[str]) -> np.ndarray:
        network = _text_encoder(self.encoder, device.get(), self.prefix)
        self._check(network, self.encoder)
        features = in_windows(network, texts) if self.windows else network(texts)
        return self._scaled(features, self.encoder)


@lru_cache(1)
def _text_encoder(name: str, device: str, prefix: str = "") -> Any:
    from endebias.data.pretrained.sentences import TextEncoder

    return TextEncoder(name, device, prefix)


def _measured(network: Any, features: np.ndarray) -> dict[str, Any]:
    deviation = float(Scaling.shared(features).unit) or 1.0
    return {"width": features.shape[1], "deviation": deviation, "fingerprint": network.fingerprint}
