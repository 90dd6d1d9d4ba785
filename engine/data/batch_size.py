"""The batch size that a dataset trains with, unless the user gives one."""

USUAL_BATCH = 200


def batch_presets(count: int) -> dict[str, int]:
    """A slightly larger batch size, if the usual one would leave an epoch's last batch tiny.

    A tiny batch gives a noisy gradient but a full-sized step, just before the epoch's results are
    measured. On a table of 601 rows, that can cost 18 points of accuracy.
    """
    size = USUAL_BATCH
    while size < count and 0 < count % size < size / 4:
        size += 1
    return {} if size == USUAL_BATCH else {"batch_size": size}
