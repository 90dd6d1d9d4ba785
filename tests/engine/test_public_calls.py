"""Every call that the docs show outside `Run`, with each argument spoiled in turn."""

import numpy as np
import pytest

from linearlens.engine import (
    LensError,
    Run,
    Settings,
    clusters,
    neighbours,
    one_weight,
    perturb,
    polynomial,
    regions,
    search,
    sweeps,
)
from linearlens.engine.features import colour, hog
from linearlens.engine.landscape import Request, loss_surface, make_chart, zero_one_surface
from tests.engine.tiny import made_up

RUN, PICTURES = Run(made_up(shape=(2,))), made_up(shape=(8, 8, 3))
X, Y, IMAGE = RUN.data.train.x, RUN.data.train.y, PICTURES.train.x[0]
FOUND = neighbours.find_neighbours(X, Y, X)
CLUSTERED = clusters.start_clusters(X, 2).step()
FIT = polynomial.fit_polynomial(X, 1)

# Wrong for every argument.
JUNK = ["junk", [[1], [1, 2]], np.nan, object()]


def whole(good, *bad):
    return good, [None, 2.5, 1e9, -1, True, *bad]


def number(good, *bad):
    return good, [None, np.inf, [1, 2], *bad]


def array(good, *bad):
    return good, [None, np.full(np.shape(good), np.nan), np.full(np.shape(good), "a"), *bad]


def other(good, *bad):
    return good, [3, *bad]


def chart(**request):
    return make_chart(RUN.moment(), Request(**request))


INPUTS = other(RUN.preprocessing, None, RUN)
PARAMS = array(RUN.state.params, RUN.weights, RUN.state.params[:0])
SETTINGS = other(Settings(), None, {"loss": "svm"})
ROWS = array(X, X[0], 3)
LABELS = array(Y, Y[1:], Y - 1, Y + 0.5, Y[:, None], Y * 10**12)
ONE_IMAGE = array(IMAGE, IMAGE / 255, IMAGE[..., 0], IMAGE[None], IMAGE[:0])
IMAGES = array(IMAGE[None], IMAGE, IMAGE[None] / 255)
VIEW = array(regions.view_of(RUN.data), (0, 1), (1, 0, 0, 1))
SHAPE = other((3, 4), None, (3,), (3, 0), (2.5, 2), (10**6, 10**6))
CALLBACK, SEED, METRIC = other(lambda _: None), whole(0), other("l1", None, "cosine")
KNN = {"k": whole(3, 0, 24), "metric": METRIC}
MODEL = {"inputs": INPUTS, "params": PARAMS}
SPAN = {"left": number(0), "right": number(1)}
SURFACE = {
    "x": ROWS,
    "labels": LABELS,
    **dict.fromkeys(("origin", "u", "v"), PARAMS),
    **dict.fromkeys("ab", array([0, 1], X)),
}
SLOW = {"progress": CALLBACK}
REPORTING = {"progress": CALLBACK, "report": CALLBACK}

# For each call and each of its arguments: a good value, and bad ones.
CALLS = {
    hog.hog_features: {"images": IMAGES, **SLOW},
    hog.hog_picture: {"image": ONE_IMAGE},
    colour.colour_features: {"images": IMAGES, **SLOW},
    colour.colour_histogram: {"image": ONE_IMAGE},
    colour.bin_colours: {"channels": (3, [None, 2])},
    neighbours.find_neighbours: {
        "x": ROWS,
        "labels": LABELS,
        "queries": array(X, X[0], X[:, :1]),
        "class_count": whole(3, 10**12),
        **KNN,
        **SLOW,
    },
    neighbours.neighbours_in: {"inputs": INPUTS, "examples": array(X, X[0], X.T), **KNN, **SLOW},
    neighbours.measure_costs: MODEL | KNN,
    FOUND.accuracy: {"labels": LABELS},
    FOUND.first: {"k": whole(1, 6)},
    clusters.start_clusters: {"x": ROWS, "k": whole(2, 0, 24), "seed": SEED},
    clusters.clusters_from: {"x": ROWS, "centres": array(X[:2], X.T, X[:0])},
    CLUSTERED.step: SLOW,
    CLUSTERED.finish: SLOW,
    CLUSTERED.purity: {"labels": LABELS},
    CLUSTERED.label_counts: {"labels": LABELS, "class_count": whole(3)},
    CLUSTERED.members: {"cluster": whole(1, 2)},
    polynomial.noisy_points: {"seed": SEED, "noise": number(0.1, -1)},
    polynomial.fit_polynomial: {"points": ROWS, "degree": whole(2, 10), "l2": number(0, -1)},
    polynomial.fit_every_degree: {"train": ROWS, "test": ROWS, "l2": number(0, -1)},
    FIT.__call__: {"x": array(X[0])},
    FIT.loss: {"points": ROWS},
    FIT.curve: {**SPAN, "count": whole(5, 10**12)},
    perturb.perturb: {"image": ONE_IMAGE, "amounts": other({"shift": 9}, None), "seed": SEED},
    perturb.add_clutter: {
        "image": ONE_IMAGE,
        "mask": array(IMAGE[..., :1], IMAGE[:4, :, :1]),
        "percent": number(50, 101),
    },
    perturb.guesses_background: {"image": ONE_IMAGE},
    perturb.pixel_distance: {
        "image": array(IMAGE, IMAGE[:4], IMAGE[..., :1]),
        "other": ONE_IMAGE,
        "metric": METRIC,
    },
    perturb.nearest_stranger: {
        "image": ONE_IMAGE,
        "label": whole(0),
        "split": other(PICTURES.train, "train", PICTURES),
        "metric": METRIC,
        **SLOW,
    },
    one_weight.descend: {
        "start": number(1, 1e9),
        "rate": number(0.1, -1),
        "steps": whole(2, 10**9),
        "settings": other(Settings()),
    },
    one_weight.flat_points: {"ripple": number(16, -1, 1e9)},
    one_weight.guess: {"tries": whole(2, 10**9), "seed": SEED, **SPAN},
    one_weight.curve: {**SPAN, "count": whole(5, 10**12)},
    one_weight.tangent: {"weight": number(1), "reach": number(1)},
    search.random_search: {
        "inputs": INPUTS,
        "settings": SETTINGS,
        "tries": whole(2, 0, 10**9),
        "spread": number(1, 0),
        **REPORTING,
    },
    sweeps.sweep_setting: {
        "inputs": INPUTS,
        "settings": SETTINGS,
        "name": other("l2", None, "rate"),
        "values": other(np.array([0.1, 1]), [], [-1], ["a"]),
        "epochs": (1, [2.5, 1e9, -1, True, 0]),
        **REPORTING,
    },
    sweeps.sweep_grid: {
        "inputs": INPUTS,
        "settings": SETTINGS,
        "grid": other({"l2": np.array([0.1, 1])}, None, {}, {"rate": [1]}, {"l2": []}, {"l2": 1}),
        "steps": (2, [0, 2.5]),
        **REPORTING,
    },
    sweeps.sweep_neighbours: {
        "inputs": INPUTS,
        "ks": other(range(1, 3), [], [0, 1], [1.5], [24]),
        "metrics": other(["l1"], None, "l1", [], ["l3"]),
        **REPORTING,
    },
    sweeps.open_test: {"sweep": other(sweeps.sweep_neighbours(RUN.preprocessing), None), **SLOW},
    regions.view_of: {"data": other(RUN.data, None, RUN), "padding": number(0, -1)},
    regions.class_regions: {**MODEL, "view": VIEW, "margin": number(0)},
    regions.borders: {**MODEL, "view": VIEW},
    regions.margin_lines: {**MODEL, "view": VIEW, "margin": number(1)},
    regions.weight_arrows: {**MODEL, "view": VIEW},
    regions.class_grid: {**MODEL, "view": VIEW, "shape": SHAPE},
    regions.neighbour_grid: {"inputs": INPUTS, "view": VIEW, "shape": SHAPE, **KNN, **SLOW},
    loss_surface: {**SURFACE, "settings": SETTINGS, **SLOW},
    zero_one_surface: SURFACE | SLOW,
    make_chart: {
        "moment": other(RUN.moment(), None, RUN),
        "request": other(Request(points=25)),
        "last": other(None),
        **SLOW,
    },
    chart: {
        "view": other("step", None),
        "surfaces": other(("loss",), "loss", ("height",)),
        "box": other(None),
        "aspect": number(1, 0),
        "points": whole(25, 0),
    },
}


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_a_bad_argument_is_refused_by_its_name(call):
    good = {name: value for name, (value, _) in CALLS[call].items()}
    call(**good)
    for name, (_, bad) in CALLS[call].items():
        for value in (*JUNK, *bad):
            with pytest.raises(LensError, match=rf"(?i)\b{name}s?\b"):
                call(**good | {name: value})


def test_lists_do_as_well_as_arrays():
    x, y = X.tolist(), Y.tolist()
    assert neighbours.find_neighbours(x, y, x).accuracy(y) == FOUND.accuracy(Y)
    assert clusters.start_clusters(x, 2).step().purity(y) == CLUSTERED.purity(Y)
