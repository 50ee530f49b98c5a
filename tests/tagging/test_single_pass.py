"""The paper's taggers on small cases. The made-up words are all unseen, so all weigh the same."""

import numpy as np
import pytest

from tests.algorithms.chat import heard
from unbraid import registry
from unbraid.errors import UnbraidError
from unbraid.model import Tag


def parents(name, texts, **options):
    return [tag.parent for tag in registry.create("tagger", name, options).feed(heard(*texts))]


def assert_last_scores(score, name, texts, **options):
    """The last line joins a thread just below this threshold, and not just above it."""
    *earlier, last = heard(*texts)
    one_thread = [Tag(n, n - 1 or None, 1) for n in range(1, len(texts))]
    for t, joins in ((score - 0.001, True), (score + 0.001, False)):
        tagger = registry.create("tagger", name, {"t": t, **options})
        tagger.restore(earlier, one_thread)
        assert (tagger.feed([last])[0].thread == 1) == joins


def test_sp_b_scores_by_the_centroid():
    # The centroid is (1, 1) / √2.
    assert_last_scores(0.7071, "sp_b", ["zqa", "zqb", "zqa"])
    # (1, 1, 0) / √2 + (1, 0, 1) / √2 points along (2, 1, 1), whose length is √6.
    assert_last_scores(1 / 6**0.5, "sp_b", ["zqa zqb", "zqa zqc", "zqc"])


def test_sp_wc_favours_a_threads_later_lines():
    # The centroid is (1/2, 2/2), or (1, 2) / √5.
    assert_last_scores(1 / 5**0.5, "sp_wc", ["zqa", "zqb", "zqa"])
    assert_last_scores(2 / 5**0.5, "sp_wc", ["zqa", "zqb", "zqb"])


@pytest.mark.parametrize("name", ["sp_b", "sp_wc"])
def test_a_line_leaves_its_centroid_after_m_lines(name):
    assert_last_scores(0.7071, name, ["zqa", "zqb", "zqa zqb"], m=1)


@pytest.mark.parametrize("name", ["sp_b", "sp_wc", "sp_nn", "sp_wnn", "sp_lf"])
def test_a_thread_with_no_line_among_the_last_m_is_retired(name):
    texts = ["zqa", "zqb", "zqc", "zqa"]
    assert parents(name, texts, m=3, t=0) == [None, None, None, 1]
    assert parents(name, texts, m=2, t=0) == [None, None, None, None]


def test_sp_nn_scores_by_the_nearest_line():
    # Two words shared, of two and of three: 2 / √6.
    assert_last_scores(2 / 6**0.5, "sp_nn", ["zqa zqb", "zqc zqd", "zqa zqb zqc"])


def test_sp_wnn_divides_by_the_distance():
    assert_last_scores(1 / 3, "sp_wnn", ["zqa", "zqb", "zqc", "zqa"])
    texts = ["zqa zqb", "zqx", "zqb zqc", "zqa zqb"]
    assert parents("sp_nn", texts, t=0.1)[-1] == 1
    assert parents("sp_wnn", texts, t=0.1)[-1] == 3


def test_sp_lf_multiplies_by_the_mean_of_its_two_chances(tmp_path):
    by_type, by_person = np.zeros((4, 4)), np.zeros((3, 3))
    by_type[0, 1] = 0.6  # a statement after a question
    by_person[2, 2] = 0.2
    np.savez(tmp_path / "m.npz", by_type=by_type, by_person=by_person)
    model = str(tmp_path / "m.npz")
    assert_last_scores(0.5 * (0.6 + 0.2) / 2, "sp_lf", ["zqa. zqb?", "zqb. zqc?"], model=model)
    assert_last_scores(0.2 / 2, "sp_lf", ["zqa", "zqa?"], model=model)


def test_sp_lf_refuses_another_kind_of_model(tmp_path):
    np.savez(tmp_path / "m.npz", words=np.zeros(1))
    with pytest.raises(UnbraidError, match="not an sp_lf model"):
        registry.create("tagger", "sp_lf", {"model": str(tmp_path / "m.npz")})


def test_a_tie_goes_to_the_later_line():
    assert parents("sp_nn", ["zqa", "zqb", "zqa zqb"]) == [None, None, 2]


def test_a_nick_in_the_text_is_a_word():
    texts = ["zqa", "person1: zqb", "zqc", "person1: zqd"]
    assert parents("sp_nn", texts) == [None, None, None, 2]
