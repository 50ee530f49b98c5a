"""Worth, key lines and outcomes, with either model. All of this chat is invented."""

DISCUSSION = [
    "<ana> I think we should drop the old sync protocol in 3.0, it doubles the test matrix",
    "<bo> hm",
    "<cy> some embedded users still depend on the old protocol, they cannot upgrade quickly",
    "<bo> lol",
    "<ana> cy: true",
    "<bo> we could keep it behind a build flag for one more release",
    "<cy> ok",
    "<ana> agreed. I've merged the build flag, and the old protocol goes away in 3.1",
    "<bo> :)",
]


def test_news_outweighs_a_question_which_outweighs_small_talk(digest):
    news = digest("<ana> orbit 3.2 was released this morning, get it at https://example.org/3.2")
    question = digest("<ana> how do I export my playlists to csv?")
    small_talk = digest("<ana> morning all", "<bo> hey ana", "<ana> coffee time")
    assert news.worth > question.worth > 0.5 > small_talk.worth


def test_a_discussion_has_its_point_and_its_outcome(digest):
    found = digest(*DISCUSSION)
    assert found.worth > 0.8
    assert 1 in found.key[:3]
    assert set(found.key[:3]) <= {1, 3, 6, 8}
    assert (found.outcome, found.feed) == (8, False)


def test_a_lone_line_has_no_outcome(digest):
    assert digest("<ana> I've merged the build flag").outcome is None
