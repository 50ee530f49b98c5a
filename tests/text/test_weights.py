from math import hypot

import pytest

from unbraid.text.weights import commonest, idf, rarest, unit_vector


def test_rarer_words_weigh_more_and_unseen_words_most():
    assert 0 < idf("the") < idf("install") < idf("firmware") < idf("zzyzx") == rarest()


def test_a_vector_counts_repeats_and_has_length_one():
    length = hypot(2 * idf("the"), idf("disk"))
    assert unit_vector(["the", "disk", "?", "the", "<url>"]) == pytest.approx(
        {"the": 2 * idf("the") / length, "disk": idf("disk") / length}
    )


def test_a_line_without_words_has_an_empty_vector():
    assert unit_vector(["?", "<smile>"]) == {}


def test_the_stop_list_is_the_hundred_commonest_words():
    assert len(commonest()) == 100
    assert {"the", "i", "is"} <= commonest(10) < commonest()
