from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from unbraid.web.braid import COLOURS, LANES, Strand, weave


def strands_of(threads):
    rows = defaultdict(list)
    for row, thread in enumerate(threads):
        rows[thread].append(row)
    return [Strand(thread, number, own) for number, (thread, own) in enumerate(rows.items())]


def layout(threads):
    return [(r.strand.thread, r.lane, r.first, r.last) for r in weave(strands_of(threads))]


@given(st.lists(st.integers(0, 3 * LANES), min_size=50, max_size=300))
def test_every_line_of_a_conversation_lies_on_one_run_and_no_runs_collide(threads):
    strands = strands_of(threads)
    runs = weave(strands)
    places = [(run.lane, row) for run in runs for row in range(run.first, run.last + 1)]
    assert len(places) == len(set(places))
    assert all(0 <= run.lane < LANES for run in runs)
    for strand in strands:
        own = [run for run in runs if run.strand is strand]
        covered = [row for run in own for row in strand.rows if run.first <= row <= run.last]
        assert covered == (strand.rows if len(strand.rows) > 1 else [])


@given(st.lists(st.integers(0, COLOURS - 1), max_size=100))
def test_threads_share_no_colour_while_there_are_enough(threads):
    colours = {run.strand.thread: run.strand.colour for run in weave(strands_of(threads))}
    assert len(set(colours.values())) == len(colours)


def test_a_thread_still_going_on_keeps_its_colour_to_itself():
    strands = strands_of([0, *(n for n in range(1, 3 * COLOURS) for _ in "ab"), 0])
    weave(strands)
    assert strands[0].colour not in {strand.colour for strand in strands[1:]}


@given(st.lists(st.integers(0, 3 * COLOURS), min_size=2, max_size=100), st.data())
def test_a_thread_has_the_same_colour_on_both_sides_of_a_page_break(threads, data):
    cut = data.draw(st.integers(1, len(threads) - 1))
    before, after = strands_of(threads[:cut]), strands_of(threads[cut:])
    for strand in before:
        strand.goes_on = strand.thread in threads[cut:]
    for strand in after:
        strand.began_earlier = strand.thread in threads[:cut]
    weave(before)
    weave(after)
    leaving = {strand.thread: strand.colour for strand in before if strand.goes_on}
    assert leaving == {strand.thread: strand.colour for strand in after if strand.began_earlier}


def test_a_lane_is_used_again_after_a_pause():
    assert layout("aabbcc") == [("a", 0, 0, 1), ("b", 1, 2, 3), ("c", 0, 4, 5)]


def test_a_long_silence_breaks_the_run():
    first, _, second = weave(strands_of("aa" + "b" * 100 + "aa"))
    assert (first.last, first.resumed, first.interrupted) == (1, False, True)
    assert (second.first, second.resumed, second.interrupted) == (102, True, False)


def test_when_lanes_run_out_the_thread_that_speaks_last_gives_way():
    crowd = list(range(LANES))
    runs = weave(strands_of([*crowd, 99, 99, *crowd]))
    assert [run.strand.thread for run in runs if run.interrupted] == [LANES - 1]
