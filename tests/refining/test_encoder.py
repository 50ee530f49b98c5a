"""The sentence encoder, on invented lines."""

import os
from unittest.mock import Mock

import numpy as np
import pytest

import unbraid.encoder
from tests.algorithms.chat import chatter
from unbraid.encoder import (
    WIDTH,
    EncoderUnavailableError,
    load_encoder,
    load_tokenizer,
    start_session,
    unit_vectors,
)
from unbraid.encoder.files import TOKENIZER, WEIGHTS


def test_a_vector_depends_on_its_own_text_alone(encoder):
    texts = [line.text for line in chatter(200, seed=1)] + ["a much longer line " * 30]
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert alone.shape == (len(texts), WIDTH)
    assert (encoder.encode(texts) == alone).all()
    assert encoder.encode([]).shape == (0, WIDTH)


def test_our_graph_gives_the_vectors_of_the_publishers(encoder):
    texts = ["wifi", "kernel panics after suspend", "привет всем", "release notes 2.4 " * 30]
    theirs = start_session(unbraid.encoder.from_hub(WEIGHTS, False).read_bytes())
    pieces_of = load_tokenizer(unbraid.encoder.from_hub(TOKENIZER, False))
    for text, ours in zip(texts, unit_vectors(encoder.encode(texts)), strict=True):
        ids = np.array([pieces_of(text)])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        assert ours @ unit_vectors(theirs.run(None, inputs)[0][0].sum(0)) > 0.96


def test_a_pause_can_stop_the_work(encoder):
    pause = Mock(side_effect=[None, KeyboardInterrupt])
    with pytest.raises(KeyboardInterrupt):
        encoder.encode([f"build {number} failed" for number in range(200)], pause)


@pytest.mark.parametrize("lead", ["zorvath: ", "@zorvath ", "<zed> ", "<zed> zorvath, ", "\x02"])
def test_leading_names_and_formatting_do_not_count(encoder, lead):
    plain, led = encoder.encode(["is the build broken?", lead + "is the build broken?"])
    assert (plain == led).all()


def test_marks_and_grammar_words_count_only_in_questions_or_where_there_is_little_else(encoder):
    def are_same(*texts):
        first, second = encoder.encode(texts)
        return (first == second).all()

    assert are_same("Well... it's the build that is broken!", "well build broken")
    assert not are_same("c++ compiler", "c compiler")
    assert not are_same("the build can't start", "the build can start")
    assert not are_same("is the build broken?", "why is my build broken?")
    assert not are_same("there it is", "there you are")
    assert not are_same(":)", ":(")


def test_a_leading_word_that_is_no_nick_counts(encoder):
    plain, led = encoder.encode(["file not found", "error: file not found"])
    assert (plain != led).any()


def test_the_same_meaning_in_other_words_is_close(encoder):
    texts = ["my wifi keeps dropping", "wireless disconnects all the time", "who wants pizza"]
    first, same, other = unit_vectors(encoder.encode(texts))
    assert first @ same > 0.45 > 0.1 > first @ other


def test_any_text_can_be_encoded(encoder):
    assert encoder.encode(["", "\ud800", "\x00", "[SEP]", "你好" * 900]).any(1).all()


def test_the_runtime_is_told_to_report_nothing(encoder):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_folder_without_the_files_is_named_in_the_error(tmp_path):
    with pytest.raises(EncoderUnavailableError, match=f"{tmp_path.name}: it has no file onnx/"):
        load_encoder(str(tmp_path))


def test_other_weights_than_the_pinned_ones_are_refused(tmp_path):
    (tmp_path / WEIGHTS).parent.mkdir()
    for name in (WEIGHTS, TOKENIZER):
        (tmp_path / name).write_text("something else")
    with pytest.raises(EncoderUnavailableError, match="is damaged, or is not that of revision"):
        load_encoder(str(tmp_path))
