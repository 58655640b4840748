"""The options of the commands that learn from a labelled file: `fit`, `audit` and `review`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from endebias.cli import options as o
from endebias.cli.terminal import say
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic
from endebias.data import BACKBONE, ENCODER

if TYPE_CHECKING:
    from endebias.data.from_file import Source
    from endebias.review.checked_file import CheckedFile
    from endebias.robust.settings import Settings


@dataclass(frozen=True)
class LearningOptions:
    data: o.Data
    target: o.Target = None
    task: o.Kind = None
    group: o.Groups = None
    cue: o.Cue = "auto"
    learner: o.Learns = o.Learner.auto
    trust_labels: o.TrustLabels = False
    fold_by: o.FoldBy = None
    verified: o.Verified = None
    decisions: o.Decisions = None
    corrected: o.Corrected = None
    labels: o.Labels = None
    annotator: o.Annotator = None
    identifier: o.Identifier = None
    ignore: o.Ignore = None
    categorical: o.Categorical = None
    text: o.Text = None
    decimal: o.Decimal = None
    encoding: o.Encoding = None
    missing: o.Missing = None
    backbone: o.Backbone = BACKBONE
    encoder: o.Encoder = ENCODER
    device: o.Device = "auto"
    seed: o.Seed = 0

    def settings(self) -> "Settings":
        from endebias.robust.settings import Settings

        flips = "none" if self.trust_labels else "auto"
        return Settings(self.learner.value, self.cue, flips, self.seed)

    def source(self, classes_first: bool = False) -> "Source":
        from endebias.data.columns.embedded import Networks
        from endebias.data.from_file import Source

        return Source(
            self.data,
            dialect=o.dialect(self.decimal, self.encoding, self.missing),
            networks=Networks(self.backbone, self.encoder),
            task=self.task,
            classes_first=classes_first,
            target=self.target,
            labels=self.labels or (),
            annotator=self.annotator,
            verified=self.verified,
            identifier=self.identifier,
            groups=self.group or (),
            cue=self.settings().cue_column,
            fold_by=self.fold_by,
            ignore=self.ignore or (),
            categorical=self.categorical or (),
            text=self.text or (),
        )

    @property
    def files(self) -> list[Path | None]:
        """Those that no other output may replace."""
        return [self.data, self.decisions, self.corrected]

    def check_corrected(self) -> None:
        from endebias.review.decisions.corrected import check_format
        from endebias.saved.outputs import check_file

        if out := self.corrected:
            check_format(self.data, out)
            check_file(out, self.data, self.decisions, suffixes=[out.suffix.lower()])
            if not (self.verified or self.decisions):
                raise EndebiasError("--corrected needs --decisions or --verified.")

    @contextmanager
    def correcting(self, file: "CheckedFile") -> Iterator[None]:
        """The copy is made first, as the file may be edited meanwhile, and written on success."""
        if not (out := self.corrected):
            yield
            return
        copy, changed = file.corrected(out)
        yield
        with atomic(out) as draft:
            draft.write_bytes(copy)
        say(f"Wrote {out}, with {changed:,} of its labels corrected")
