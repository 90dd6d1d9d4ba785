"""kNN on CIFAR-10's first 5,000 training and 500 test images, against scikit-learn."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from linearlens.engine.neighbours import find_neighbours
from tests.benchmarks.timing import Ratio, seconds_at_best_threads, speedup

RIGHT_ANSWERS = {("l2", 1): 137, ("l2", 5): 139, ("l2", 10): 141, ("l1", 1): 145}


def first_records(path, count):
    records = np.fromfile(path, np.uint8, count * 3073).reshape(count, 3073)
    images = records[:, 1:].reshape(count, 3, 32, 32).transpose(0, 2, 3, 1).copy()
    return images, records[:, 0].astype(np.int64)


def measure(cifar: Path) -> Iterator[Ratio]:
    x, y = first_records(cifar / "data_batch_1.bin", 5000)
    queries, truth = first_records(cifar / "test_batch.bin", 500)
    # The peer is handed the type that it is fastest on, converted off the clock.
    peer_x, peer_queries = (a.reshape(len(a), -1).astype(np.float64) for a in (x, queries))

    def ours(metric, k=5):
        return find_neighbours(x, y, queries, k, metric).predictions

    def peer(metric):
        model = KNeighborsClassifier(5, metric=metric, algorithm="brute")
        return model.fit(peer_x, y).predict(peer_queries)

    for (metric, k), expected in RIGHT_ANSWERS.items():
        right = int((ours(metric, k) == truth).sum())
        work = f"kNN right answers, {metric.upper()}, k = {k}"
        yield Ratio(work, right, "of 500", at_least=expected, at_most=expected, unit="")

    for metric, peer_name, repeats in (("l2", "euclidean", 20), ("l1", "manhattan", 2)):
        yield speedup(
            f"kNN under {metric.upper()}, against scikit-learn",
            seconds_at_best_threads(partial(ours, metric), repeats),
            seconds_at_best_threads(partial(peer, peer_name), repeats),
            at_least=2,
        )
