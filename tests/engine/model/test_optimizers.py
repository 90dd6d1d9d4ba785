"""scikit-learn's optimizers are the oracle. At a fixed rate its rules equal `torch.optim`'s."""

import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.common.arrays import frozen
from linearlens.engine.explain.notation import figures, numbers_in, tex
from linearlens.engine.model.formula import Number
from linearlens.engine.model.losses import LOSSES
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.optimizers.base import Update
from linearlens.engine.training.state import take_step
from tests.engine.registries import EVERY_OPTIMIZER
from tests.engine.tiny import made_up

ORACLES = {
    "sgd": lambda params: SGDOptimizer(params, 0.05, momentum=0, nesterov=False),
    "momentum": lambda params: SGDOptimizer(params, 0.05, momentum=0.8, nesterov=False),
    "nesterov": lambda params: SGDOptimizer(params, 0.05, momentum=0.8, nesterov=True),
    "adam": lambda params: AdamOptimizer(params, 0.05, epsilon=1e-12),
}


@pytest.mark.parametrize("name", ORACLES)
def test_updates_agree_with_scikit_learn(name):
    settings = Settings(
        loss="softmax", optimizer=name, momentum=0.8, learning_rate=0.05, batch_size=5
    )
    run = Run(made_up(), settings)
    params = [run.state.params.copy()]
    oracle = ORACLES[name](params)
    for _ in range(20):
        oracle.update_params(params, [take_step(run.preprocessing, run.state).gradient])
        run.step()
    assert run.state.params == pytest.approx(params[0], abs=1e-6)


# Made with torch.optim 2.13: w from [1, −2], on L = Σ w² / 2, after five steps at rate 0.1.
TORCH = {
    "adagrad": [0.6977148620648239, -1.6867615981388917],
    "rmsprop": [1.56935418898977e-15, -0.09831011849320784],
}


@pytest.mark.parametrize("name", TORCH)
def test_updates_agree_with_pytorch(name):
    optimizer, weights = Settings(optimizer=name).update_rule, np.array([1.0, -2.0])
    memory = optimizer.empty_memory(weights)
    for count in range(1, 6):
        direction, memory = optimizer.update(weights, memory, count)
        weights = weights - 0.1 * direction
    assert weights == pytest.approx(TORCH[name], rel=1e-12)


def test_a_new_rate_scales_the_whole_velocity():
    run = Run(made_up(), Settings(optimizer="momentum", learning_rate=0.1))
    run.step(3)
    run.change(learning_rate=0.01)
    before, velocity = run.state.params, run.state.memory[0]
    gradient = take_step(run.preprocessing, run.state).gradient
    run.step()
    assert run.state.params == pytest.approx(before - 0.01 * (0.9 * velocity + gradient))


@pytest.mark.parametrize("chosen", EVERY_OPTIMIZER, ids=str)
def test_the_written_working_is_the_update_and_nothing_changes_in_place(chosen):
    optimizer, rng = Settings(**chosen).update_rule, np.random.default_rng(0)
    memory = optimizer.empty_memory(np.zeros(1))
    for count in range(1, 20):
        g, old = frozen(rng.normal(size=1)), tuple(map(frozen, memory))
        direction, memory = optimizer.update(g, old, count)
        before, after = ([each.item() for each in arrays] for arrays in (old, memory))
        numbers = Number(g.item()), before, after, Number(direction.item()), Number(count)
        result = g.item()
        working = optimizer.working(Update(*numbers))
        if working is None:
            continue
        for equation in working:
            result = figures(equation.formula, lambda number: repr(number.value)).value
            assert result == pytest.approx(equation.result.value)
            # The next line of the working uses α for the learning rate.
            assert "α" not in {number.name for number in numbers_in(equation.formula)}
            assert tex(equation.formula).isascii()
        assert result == pytest.approx(direction.item())


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_automatic_rate_learns(loss, optimizer):
    run = Run(load_dataset("fashion"), Settings(loss=loss, optimizer=optimizer))
    run.seek_epoch(10)
    assert run.evaluate().val.accuracy > 0.8


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_frozen_weights_stay_put_whatever_their_velocity(name):
    run = Run(made_up(), Settings(optimizer=name, loss="softmax"))
    run.step(4)
    run.change(trainable=((0, 1), (2, 4)))
    before = run.state.params
    run.step(4)
    assert np.argwhere(run.state.params != before).tolist() == [[0, 1], [2, 4]]
