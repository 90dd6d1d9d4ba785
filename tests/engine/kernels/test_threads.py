import os
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from linearlens.engine import FULL_BATCH, Run, Settings
from linearlens.engine.kernels import threads
from linearlens.engine.kernels.products import split_scores
from tests.engine.tiny import made_up


@pytest.mark.parametrize("batch", [32, 500, FULL_BATCH])
def test_the_bits_do_not_depend_on_the_cores(batch):
    data = made_up(900, (32, 32, 3))

    def trained(blas_threads):
        with threadpool_limits(blas_threads):
            run = Run(data, Settings(loss="softmax", batch_size=batch))
            run.step(3)
            scores = split_scores(run.preprocessing, run.state.params)
        return run.state.params.tobytes(), scores.tobytes()

    shared = trained(4)
    free = threading.Event()
    threads._helper_queue(os.getpid()).put(threads._Offer(free.wait))
    try:
        assert trained(1) == shared
    finally:
        free.set()


def test_the_helper_has_the_callers_error_state_and_hands_back_its_error():
    begun = threading.Event()

    def overflow():
        begun.set()
        return np.float32(1e30) ** 2

    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        threads.both(lambda: begun.wait(60), overflow)
    assert threads.both(lambda: 1, lambda: 2) == (1, 2)
