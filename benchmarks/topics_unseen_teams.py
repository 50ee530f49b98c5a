"""How blend does on the meetings of teams that it has not seen.

    python benchmarks/topics_unseen_teams.py CORPUS/meetings-train CORPUS/ubuntu-train

It trains three models, each without a third of the teams, and scores each on the teams left out.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.model_selection import GroupKFold

from unbraid.config import Algorithms
from unbraid.evaluation import corpus
from unbraid.evaluation.replay import replay
from unbraid.evaluation.topic_measures import score_topics
from unbraid.training import blend, save
from unbraid.training.blend.examples import labelled


def main(folders, scratch):
    logs = corpus.load(folders)
    meetings = [log for log in logs if log.topics]
    others = [log for log in logs if log.topics is None]
    teams = blend.find_series([labelled(log) for log in meetings])
    results = []
    for fold, (seen, unseen) in enumerate(GroupKFold(3).split(meetings, groups=teams)):
        model = scratch / f"{fold}.npz"
        save(blend.train([meetings[index] for index in seen] + others, seed=0), model)
        algorithms = Algorithms(options={"blend": {"model": str(model)}})
        found = [(meetings[i], replay(meetings[i].lines, algorithms).starts) for i in unseen]
        report(f"{len(set(teams[unseen]))} teams", found)
        results += found
    report("All", results)


def report(name, results):
    scores = score_topics(results)
    print(
        f"{name}, {len(results)} logs: "
        f"F1 ±3 {scores.f1_3:.1f}, F1 ±10 {scores.f1:.1f}, Pk {scores.pk:.1f}"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main([Path(folder) for folder in sys.argv[1:]], Path(scratch))
