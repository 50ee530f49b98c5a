"""The sentence encoder, on invented lines."""

import os

import pytest

from unbraid.encoder import WIDTH, EncoderUnavailableError, load_encoder, unit_vectors


def test_a_vector_depends_on_its_own_text_alone(encoder):
    alone = encoder.encode(["the build is broken"])
    among = encoder.encode(["hi", "the build is broken", "a much longer line " * 30])
    assert alone.shape == (1, WIDTH)
    assert (among[1] == alone[0]).all()
    assert encoder.encode([]).shape == (0, WIDTH)


@pytest.mark.parametrize("lead", ["zorvath: ", "@zorvath ", "<zed> ", "<zed> zorvath, ", "\x02"])
def test_leading_names_and_formatting_do_not_count(encoder, lead):
    plain, led = encoder.encode(["is the build broken?", lead + "is the build broken?"])
    assert (plain == led).all()


def test_a_leading_word_that_is_no_nick_counts(encoder):
    plain, led = encoder.encode(["file not found", "error: file not found"])
    assert (plain != led).any()


def test_the_same_meaning_in_other_words_is_close(encoder):
    texts = ["my wifi keeps dropping", "wireless disconnects all the time", "who wants pizza"]
    first, same, other = unit_vectors(encoder.encode(texts))
    assert first @ same > 0.5 > 0.2 > first @ other


def test_any_text_can_be_encoded(encoder):
    assert encoder.encode(["", "\ud800", "\x00", "[SEP]", "你好" * 900]).any(1).all()


def test_the_runtime_is_told_to_report_nothing(encoder):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_folder_without_the_files_is_named_in_the_error(tmp_path):
    with pytest.raises(EncoderUnavailableError, match=f"{tmp_path.name}: it has no file onnx/"):
        load_encoder(str(tmp_path))
