"""How the detectors treat ordinary channels: the figures in docs/topics.md.

    python benchmarks/topics.py CORPUS/ubuntu-dev CORPUS/linux-dev CORPUS/other-dev

A boundary cuts a conversation if a labelled reply after it has its parent before it. Chance is a
boundary at every gap in turn.
"""

import sys
from pathlib import Path
from statistics import fmean
from time import process_time

from unbraid import registry
from unbraid.boundaries.topics import TopicTracker
from unbraid.evaluation import corpus
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener

DETECTORS = ("blend", "pause", "texttiling")


def main(folders):
    print("| Logs | Detector | An hour | Lines a topic | Judged | Cut any, % | Conversations cut |")
    print("|---|---|--:|--:|--:|--:|--:|")
    everything = []
    for folder in folders:
        logs = [heard(log) for log in corpus.load([folder]) if log.links]
        everything += logs
        lines = sum(len(tags) for _, _, tags in logs)
        hours = sum(log.lines[-1].at - log.lines[0].at for log, _, _ in logs) / 3600
        cuts = [conversations_cut(log, tags) for log, _, tags in logs]
        for name in DETECTORS:
            found = [boundaries(name, utterances, tags) for _, utterances, tags in logs]
            count = sum(map(len, found))
            judged = [cut[n] for cut, ids in zip(cuts, found, strict=True) for n in ids if n in cut]
            report(folder, name, f"{count / hours:.1f}", lines // (count + len(logs)), judged)
        report(folder, "chance", "", "", [count for cut in cuts for count in cut.values()])
    for batch in (1000, 1):
        alone, titled = cost(everything, batch), cost(everything, batch, titles=True)
        print(f"In batches of {batch}: {alone:.1f} µs a line, {titled:.1f} with titles")


def heard(log):
    utterances = Listener().hear(log.lines)
    return log, utterances, SpRank().feed(utterances)


def boundaries(name, utterances, tags):
    detector = registry.create("detector", name, {})
    return detector.feed(utterances, tags) + detector.flush()


def conversations_cut(log, tags):
    """For each labelled line, how many conversations a boundary before it would cut."""
    threads = log.threads()
    cut = {tag.line: set() for tag in tags if tag.line in threads}
    for parent, reply in log.links:
        for line in cut.keys() & range(parent + 1, reply + 1):
            cut[line].add(threads[reply])
    return {line: len(crossing) for line, crossing in cut.items()}


def report(folder, name, rate, size, cuts):
    shares = f"{100 * fmean(map(bool, cuts)):.0f} | {fmean(cuts):.1f}" if cuts else " | "
    print(f"| {folder.name} | {name} | {rate} | {size} | {len(cuts)} | {shares} |")


def cost(logs, batch, *, titles=False):
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        began = process_time()
        for _, utterances, tags in logs:
            detector = registry.create("detector", "blend", {})
            tracker = TopicTracker([detector])
            for start in range(0, len(tags), batch):
                run = utterances[start : start + batch], tags[start : start + batch]
                if titles:
                    tracker.feed([utterance.line for utterance in run[0]], *run)
                else:
                    detector.feed(*run)
        times.append(process_time() - began)
    return 1e6 * min(times) / sum(len(tags) for _, _, tags in logs)


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]])
