"""`Run.step`, history and all, against a PyTorch loop that does the same maths."""

from functools import partial
from itertools import product

import numpy as np
import torch
from torch.nn import functional

from linearlens.engine import FULL_BATCH, Run, Settings, load_dataset
from linearlens.engine.data import Dataset, Split
from tests.benchmarks.timing import THREAD_COUNTS, Ratio, seconds, speedup

OTHER_SHAPES = [((28, 28, 1), 10), ((64, 64, 3), 3), ((32, 32, 3), 100), ((2,), 3)]
ROUNDS = 3


class Peer:
    """Its inputs are already centred float32 in memory, and it keeps no history."""

    def __init__(self, run, x):
        self.x, self.y, self.settings = x, torch.tensor(run.data.train.y), run.settings
        self.weights = torch.tensor(run.weights, dtype=torch.float32, requires_grad=True)
        self.bias = torch.zeros(len(run.bias), requires_grad=True)
        decayed = {"params": [self.weights], "weight_decay": 2 * run.settings.l2}
        self.optimizer = torch.optim.SGD(
            [decayed, {"params": [self.bias]}], run.rate, run.settings.momentum
        )
        self.batches = iter(())

    def step(self, count):
        for _ in range(count):
            x, y = self.next_batch()
            scores = functional.linear(x, self.weights, self.bias)
            if self.settings.loss == "svm":
                loss = functional.multi_margin_loss(scores, y) * len(self.bias)
            else:
                loss = functional.cross_entropy(scores, y)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()

    def next_batch(self):
        if self.settings.batch_size >= len(self.y):
            return self.x, self.y
        if (rows := next(self.batches, None)) is None:
            self.batches = iter(torch.randperm(len(self.y)).split(self.settings.batch_size))
            rows = next(self.batches)
        return self.x.index_select(0, rows), self.y.index_select(0, rows)


def step_and_record(run, steps):
    """Reading the losses makes the run finish recording them."""
    run.step(steps)
    return run.batch_losses


def race(name, data, cases):
    prepared = {}
    x = torch.tensor(
        Run(data, prepared=prepared).preprocessing.rows(slice(None)), dtype=torch.float32
    )
    for (batch, target), loss in product(cases, ("svm", "softmax")):
        run = Run(
            data, Settings(loss=loss, optimizer="momentum", batch_size=batch), prepared=prepared
        )
        peer, steps = Peer(run, x), int(np.clip(30_000 // batch, 2, 1000))
        ours, theirs = [], []
        # In turns, so that both meet the same disturbances.
        for _, threads in product(range(ROUNDS), THREAD_COUNTS):
            torch.set_num_threads(threads)
            theirs.append(seconds(partial(peer.step, steps), 1))
            ours.append(seconds(partial(step_and_record, run, steps), 1))
        size = "full batch" if batch == FULL_BATCH else f"batch {batch:,}"
        yield speedup(f"{name}, {loss}, {size}", min(ours) / steps, min(theirs) / steps, target)


def disagreement(data):
    """That the two do the same maths: their weights after a few full-batch steps."""
    worst = 0.0
    for loss in ("svm", "softmax"):
        run = Run(data, Settings(loss=loss, optimizer="momentum", batch_size=FULL_BATCH))
        peer = Peer(run, torch.tensor(run.preprocessing.rows(slice(None))))
        run.step(5)
        peer.step(5)
        worst = max(
            worst, abs(peer.weights.detach().numpy() - run.weights).max() / abs(run.weights).max()
        )
    return Ratio(
        "Weights against PyTorch's after 5 steps",
        100 * worst,
        f"{worst:.1e} of the largest",
        at_most=0.1,
        unit="%",
    )


def noise(shape, classes, count=6000):
    rng = np.random.default_rng(0)
    x = (
        rng.integers(0, 256, (count, *shape), np.uint8)
        if len(shape) == 3
        else rng.normal(size=(count, *shape))
    )
    empty = Split(x[:0], np.zeros(0, int))
    return Dataset(
        "Noise",
        list(map(str, range(classes))),
        Split(x, rng.integers(0, classes, count)),
        empty,
        empty,
    )


def measure(cifar):
    yield disagreement(load_dataset("fashion"))
    yield from race(
        "CIFAR-10", load_dataset(cifar), [(1, 3), (32, 3), (200, 2), (1000, 2), (FULL_BATCH, 2)]
    )
    for shape, classes in OTHER_SHAPES:
        cases = [(batch, 1) for batch in (1, 32, 200, 1000, FULL_BATCH)]
        yield from race(f"{np.prod(shape):,} x {classes}", noise(shape, classes), cases)
