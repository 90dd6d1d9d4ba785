"""Training many models at once. Those that draw the same batches share two matrix products.

Such models form a stack. The rest of each step is an ordinary run's code, one model at a time. The
shared product adds in another order, so a stacked model can differ from its run by rounding.
"""

import math
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from linearlens.engine.common.arrays import slices
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.kernels.stacked import stacked_gradients
from linearlens.engine.kernels.threads import MOST_THREADS
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.training.state import State, descend, is_bounded, work_step

FEWEST_MODELS = 4
MOST_MODELS = 32
STACK_BYTES = 8_000_000
# Aim for this many stacks. Fewer, larger ones are quicker, but would report results less often.
USUAL_STACKS = 4
# Threads help only if a matrix product has more multiplications than this. A smaller one ends
# before another thread can take the global interpreter lock.
THREADED_PRODUCT = 10_000_000


def stacks_of(inputs: Inputs, plans: Sequence[Settings]) -> list[list[int]]:
    """Group the plans' indices into stacks. The grouping does not depend on the machine."""
    alike: dict[Hashable, list[int]] = {}
    for index, plan in enumerate(plans):
        shared = plan.seed, plan.batch_size, plan.loss_function, plan.class_weights
        alike.setdefault(shared, []).append(index)
    wanted = max(FEWEST_MODELS, math.ceil(len(plans) / USUAL_STACKS))
    size = min(wanted, MOST_MODELS, STACK_BYTES // _model_bytes(inputs))
    return [group[part] for group in alike.values() for part in slices(len(group), size)]


def threads_for(inputs: Inputs, models: int, batch_size: int) -> int:
    """How many stacks to train in parallel, if each has this many `models`."""
    classes, columns = inputs.params_shape
    product = models * classes * columns * min(batch_size, len(inputs.data.train))
    return MOST_THREADS if product > THREADED_PRODUCT and _model_bytes(inputs) < STACK_BYTES else 1


@one_thread()
@np.errstate(all="ignore")
def train_stack(
    inputs: Inputs,
    starts: Sequence[State],
    steps: int,
    progress: Progress = silent,
    observers: Sequence[Callable[[State], None]] = (),
) -> list[State]:
    """Train the models for `steps` steps, and return each one's last state that did not diverge.

    If there are `observers`, each is called with its own model's state after every step.
    """
    states = list(starts)
    live = list(range(len(starts)))
    settings = starts[0].settings
    for done in range(steps):
        progress(done / steps)
        rows = states[live[0]].batch(inputs)
        models = [states[index].params for index in live]
        gradients = stacked_gradients(inputs, rows, models, settings) if starts[1:] else None
        for place, index in enumerate(live.copy()):
            if gradients is None:
                after = work_step(inputs, states[index]).after
            else:
                after = descend(inputs, states[index], rows, gradients[place])[-1]
            if is_bounded(after.params):
                states[index] = after
                if observers:
                    observers[index](after)
            else:
                live.remove(index)
        if not live:
            break
    return states


def _model_bytes(inputs: Inputs) -> int:
    classes, columns = inputs.params_shape
    return classes * columns * inputs.dtype.itemsize
