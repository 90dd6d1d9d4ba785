import numpy as np

from linearlens.engine.analysis.queries import advance_clustering, cluster_sample, neighbours_of
from linearlens.engine.clusters import start_clusters
from linearlens.engine.data import load_dataset
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.model.inputs import Inputs


def test_a_training_example_is_left_out_but_its_twins_are_not():
    rows = Split(np.array([[0.0], [0.0], [0.0], [5.0]]), np.array([0, 1, 0, 1]))
    inputs = Inputs(Dataset("Twins", ["a", "b"], rows, rows, rows))
    assert neighbours_of(inputs, "train", 1, 9, "l1").rows.tolist() == [[0, 2, 3]]
    assert neighbours_of(inputs, "train", 2, 1, "l2").rows.tolist() == [[0]]
    assert neighbours_of(inputs, "val", 1, 2, "l2").rows.tolist() == [[0, 1]]


def test_advancing_stops_at_the_step_or_on_settling():
    start = start_clusters(cluster_sample(Inputs(load_dataset("blobs"))).x, 3)
    assert advance_clustering(start, 2).inertia == start.step().step().inertia
    assert advance_clustering(advance_clustering(start, 2), 600).steps == start.finish().steps < 600
