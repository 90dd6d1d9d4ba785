"""`Run.step`, history and all, against a PyTorch loop that does the same maths."""

from functools import partial
from itertools import product

import numpy as np
import torch
from torch.nn import functional

from linearlens.engine import FULL_BATCH, Run, Settings, load_dataset
from linearlens.engine.common.progress import silent
from linearlens.engine.data import Dataset, Split
from linearlens.engine.kernels.threads import side_by_side
from linearlens.engine.training.evaluation import evaluate
from linearlens.engine.training.stacks import stacks_of, train_stack
from tests.benchmarks.timing import THREAD_COUNTS, Ratio, cpu_seconds, seconds, speedup

OTHER_SHAPES = [((28, 28, 1), 10), ((64, 64, 3), 3), ((32, 32, 3), 100), ((2,), 3)]
BATCHES = (1, 32, 200, 1000, FULL_BATCH)
ROUNDS = 3
# The grid's steps all cost the same, so this many of its 1,500 are timed.
GRID_STEPS = 60
GRID = {"learning_rate": np.geomspace(3e-4, 0.01, 8), "l2": np.geomspace(1e-4, 1, 8)}


class Peer:
    """Its inputs are already centred float32 in memory, and it keeps no history."""

    def __init__(self, run, x):
        self.x, self.y, self.settings = x, torch.tensor(run.data.train.y), run.settings
        self.weights = torch.tensor(run.weights, dtype=torch.float32, requires_grad=True)
        self.bias = torch.zeros(len(run.bias), requires_grad=True)
        decayed = {"params": [self.weights], "weight_decay": 2 * run.settings.l2}
        momentum = run.settings.momentum if run.settings.applies("momentum") else 0
        self.optimizer = torch.optim.SGD([decayed, {"params": [self.bias]}], run.rate, momentum)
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

    @torch.no_grad()
    def predict(self, splits):
        for x in splits:
            scores = functional.linear(x, self.weights.flatten(0, -2), self.bias.flatten())
            scores.view(len(x), *self.bias.shape).argmax(-1)

    def next_batch(self):
        if self.settings.batch_size >= len(self.y):
            return self.x, self.y
        if (rows := next(self.batches, None)) is None:
            self.batches = iter(torch.randperm(len(self.y)).split(self.settings.batch_size))
            rows = next(self.batches)
        return self.x.index_select(0, rows), self.y.index_select(0, rows)


class StackedPeer(Peer):
    """Every model of a grid in one tensor, each with its own rate and penalty, by plain descent."""

    def __init__(self, runs, x):
        super().__init__(runs[0], x)
        self.weights = torch.tensor(np.stack([run.weights for run in runs]), requires_grad=True)
        self.bias = torch.zeros(self.weights.shape[:2], requires_grad=True)
        self.rates = torch.tensor([run.rate for run in runs])[:, None, None]
        self.kept = torch.tensor([1 - 2 * run.rate * run.settings.l2 for run in runs])[
            :, None, None
        ]

    def step(self, count):
        models, classes = self.bias.shape
        for _ in range(count):
            x, y = self.next_batch()
            scores = functional.linear(x, self.weights.flatten(0, 1), self.bias.flatten())
            loss = functional.multi_margin_loss(
                scores.view(-1, classes), y.repeat_interleave(models)
            )
            self.weights.grad = self.bias.grad = None
            (loss * models * classes).backward()
            with torch.no_grad():
                self.weights.mul_(self.kept).addcmul_(self.rates, self.weights.grad, value=-1)
                self.bias.addcmul_(self.rates[:, 0], self.bias.grad, value=-1)


def grid(data):
    """64 SVMs by plain descent. Each side then scores them on training and validation."""
    prepared = {}
    plans = [Settings(learning_rate=rate, l2=l2) for rate, l2 in product(*GRID.values())]
    runs = [Run(data, plan, prepared=prepared) for plan in plans]
    inputs = runs[0].preprocessing
    x = torch.tensor(inputs.rows(slice(None)))
    # The loops all cost the same too, so every eighth stands for eight.
    loops, stacked = [Peer(run, x) for run in runs[::8]], StackedPeer(runs, x)
    stacks = [[runs[index].state for index in stack] for stack in stacks_of(inputs, plans)]
    training = [partial(train_stack, inputs, states, GRID_STEPS) for states in stacks]
    scoring = [partial(evaluate, inputs, states) for states in stacks]
    splits = x, torch.tensor(inputs.rows(slice(None), "val"))
    stretch = 1500 / GRID_STEPS
    ours, looped, by_hand = [], [], []
    for _, threads in product(range(ROUNDS), THREAD_COUNTS):
        torch.set_num_threads(threads)
        trained = seconds(lambda: [peer.step(GRID_STEPS) for peer in loops], 1)
        looped.append(8 * stretch * trained + 64 * seconds(partial(loops[0].predict, splits), 1))
        trained = seconds(partial(stacked.step, GRID_STEPS), 1)
        by_hand.append(stretch * trained + seconds(partial(stacked.predict, splits), 1))
        trained = seconds(lambda: list(side_by_side(training, silent)), 1)
        ours.append(stretch * trained + seconds(lambda: list(side_by_side(scoring, silent)), 1))
    ours, looped, by_hand = map(min, (ours, looped, by_hand))
    yield speedup("A grid of 64 for 1,500 steps, against a loop for each", ours, looped, 8)
    yield speedup("The same, against PyTorch stacked by hand", ours, by_hand)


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
        torch.set_num_threads(1)
        sides = partial(step_and_record, run, steps), partial(peer.step, steps)
        ours, theirs = np.min([list(map(cpu_seconds, sides)) for _ in range(ROUNDS)], axis=0)
        yield speedup("  in CPU time, against one thread", ours / steps, theirs / steps)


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
    data = load_dataset(cifar)
    yield from grid(data)
    yield from race("CIFAR-10", data, zip(BATCHES, (2, 2, 2, 2, 1.5), strict=True))
    for shape, classes in OTHER_SHAPES:
        cases = [(batch, 1.5) for batch in BATCHES]
        yield from race(f"{np.prod(shape):,} x {classes}", noise(shape, classes), cases)
