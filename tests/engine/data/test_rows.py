import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linearlens.engine.data import rows
from linearlens.engine.data.dataset import Split


@given(st.integers(1, 40), st.integers(0, 2**16))
def test_first_copies_agree_with_comparing_every_pair(width, seed):
    # Mostly zeros, so that rows often differ only where no glimpse looks.
    x = (np.random.default_rng(seed).random((60, width)) < 1 / width).astype(np.uint8)
    same = (x[:, None] == x[None]).all(axis=2)
    assert rows.first_copies(x[:25], x[:0], x[25:]).tolist() == same.argmax(axis=1).tolist()


@given(st.floats(0, 1), st.sampled_from([3, 20_000, 600_000]), st.integers(0, 2**16))
def test_kept_rows_are_those_that_indexing_gives(share, row_bytes, seed):
    random = np.random.default_rng(seed)
    count = min(150, 4_000_000 // row_bytes)
    x = np.add.outer(np.arange(count, dtype=np.uint8), np.arange(row_bytes).astype(np.uint8))
    wanted = np.flatnonzero(random.random(count) < share)
    right = x[wanted]
    kept = rows.keep_in_place(Split(x, np.arange(count)), wanted)
    assert np.array_equal(kept.x, right)
    assert kept.y.tolist() == wanted.tolist()
    assert kept.x.flags.c_contiguous


@pytest.mark.parametrize("writeable", [True, False])
def test_rows_stay_in_their_own_memory_unless_it_is_read_only(writeable):
    x = np.arange(40.0).reshape(10, 4).copy()
    x.flags.writeable = writeable
    kept = rows.keep_in_place(Split(x, np.arange(10)), np.arange(1, 9))
    assert kept.x[:, 0].tolist() == list(range(4, 36, 4))
    assert np.shares_memory(kept.x, x) == writeable
