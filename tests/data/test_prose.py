"""Long texts, through the real encoder."""

import numpy as np
import pandas as pd
import pytest

from endebias.data import ENCODER
from endebias.data.columns.embedded import Prose, _text_encoder
from endebias.data.columns.roles import no_signal_advice
from endebias.data.formats.frames import frame_table
from endebias.data.pretrained.sentences import TextEncoder, usual_prefix
from endebias.data.pretrained.windows import windows

OPENING = "We parked behind the station and walked over to the restaurant at seven. " * 24
PRAISE, BLAME = "The food was wonderful and I loved it.", "The food was awful and I hated it."


@pytest.fixture
def encoder():
    return _text_encoder(ENCODER, "auto")


def test_the_end_of_a_long_text_counts_except_in_models_already_saved(encoder):
    texts = [OPENING + PRAISE, OPENING + BLAME, PRAISE, BLAME, ""]
    table = frame_table(pd.DataFrame({"review": texts}))
    column = Prose.learn(table.cells.review, ENCODER)
    now = column.encode(table) * column.deviation
    assert (now[0] - now[1]) @ (now[2] - now[3]) > 0.05
    np.testing.assert_allclose(np.linalg.norm(now, axis=1), 1, atol=1e-3)

    saved = (
        Prose(**column.model_dump(exclude={"windows", "tfidf"})).encode(table) * column.deviation
    )
    np.testing.assert_allclose(saved[0], saved[1], atol=1e-3)
    np.testing.assert_array_equal(saved[2:], now[2:])


@pytest.mark.parametrize(
    "text",
    [OPENING * 5, "word " * 700, "美味" * 400, "a," * 999, "word " * 254, "word " * 255],
    ids=["sentences", "words", "Chinese", "no spaces", "just fits", "one too many"],
)
def test_windows_hold_the_whole_text_and_none_is_cut(text, encoder):
    def pieces(part):
        return encoder.model.tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]

    parts = [part for part, _ in windows(encoder.model, text)]
    assert "".join(parts) == text
    assert [piece for part in parts for piece in pieces(part)] == pieces(text)
    assert max(len(pieces(part)) for part in parts) <= 254
    assert (len(parts) == 1) == (len(pieces(text)) <= 254)


def test_only_the_english_encoder_is_blamed_for_no_signal():
    english, other = (Prose(name="a", width=1, deviation=1, encoder=e) for e in (ENCODER, "other"))
    assert "--encoder" in no_signal_advice([english])
    assert no_signal_advice([other]) == no_signal_advice([]) == ""


def test_a_prefix_is_read_with_each_text_and_takes_room_in_its_window(encoder):
    prefixed = TextEncoder(ENCODER, prefix="query: ")
    plain, expected = encoder([PRAISE, f"query: {PRAISE}"])
    np.testing.assert_allclose(prefixed([PRAISE])[0], expected, atol=1e-3)
    assert np.abs(plain - expected).max() > 0.01
    assert len(list(windows(prefixed.model, "word " * 254))) == 2


def test_only_e5_needs_a_prefix():
    for name in ("intfloat/e5-small-v2", "intfloat/multilingual-e5-large", "models/e5-base/"):
        assert usual_prefix(name) == "query: "
    for name in (ENCODER, "intfloat/multilingual-e5-large-instruct", "e5-base/other"):
        assert usual_prefix(name) == ""
