import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from linearlens.engine import LensError, Run, Settings, load_dataset
from linearlens.engine.data import Dataset, Split
from linearlens.engine.storage.exports import weights_npz
from linearlens.engine.weights import read_weights


def pictures(classes=4):
    random = np.random.default_rng(0)
    ground, looks = random.uniform(40, 200, (4, 4, 3)), random.normal(0, 9, (classes, 4, 4, 3))

    def split(count):
        y = np.arange(count) % classes
        x = ground + looks[y] + random.normal(0, 25, (count, 4, 4, 3))
        return Split(x.clip(0, 255).astype(np.uint8), y)

    return Dataset("Pictures", list("abcd")[:classes], split(400), split(400), split(0))


DATA = pictures()
X = DATA.train.x.astype(float)


def flat(x):
    return x.reshape(len(x), -1)


def planes(x):
    return flat(x.transpose(0, 3, 1, 2))


def cs231n(model):
    return np.vstack([model.coef_.T, model.intercept_])


def torch(model):
    return {"fc.weight": model.coef_.astype(np.float32), "fc.bias": model.intercept_}


def sklearn(model):
    return {"coef_": model.coef_, "intercept_": model.intercept_, "classes_": model.classes_}


def bias_first(model):
    return np.column_stack([model.intercept_, model.coef_])


def scores_under(run, interpretation):
    run.restart_from(interpretation.params)
    return run.inputs(slice(None), "val") @ run.weights.T + run.bias


WAYS = {
    "pixels 0–255 minus the mean image, RGB pixel by pixel": lambda x: flat(x - X.mean(0)),
    "pixels 0–1, colour planes": lambda x: planes(x / 255),
    "pixels −1 to 1, colour planes": lambda x: planes(x / 127.5 - 1),
    "pixels 0–1, BGR pixel by pixel": lambda x: flat(x[..., ::-1] / 255),
    "each channel standardized, colour planes": lambda x: planes(
        (x - X.mean((0, 1, 2))) / X.std((0, 1, 2))
    ),
    "each pixel standardized, RGB pixel by pixel": lambda x: (
        StandardScaler().fit(flat(X)).transform(flat(x))
    ),
}


@pytest.mark.parametrize(
    ("way", "arrays_of"),
    list(zip(WAYS, [cs231n, torch, torch, bias_first, torch, sklearn], strict=True)),
)
def test_the_true_interpretation_gives_the_models_own_scores(way, arrays_of):
    prepare, run = WAYS[way], Run(DATA, Settings(pixel_range=255 if arrays_of is torch else 1))
    model = LogisticRegression(C=1 / prepare(X).var(0).mean() / 30).fit(prepare(X), DATA.train.y)
    interpretations = read_weights(arrays_of(model), run.preprocessing)
    true, val = (
        next(each for each in interpretations if each.inputs == way),
        prepare(DATA.val.x * 1.0),
    )
    np.testing.assert_allclose(scores_under(run, true), model.decision_function(val), atol=1e-4)
    assert true.accuracy == model.score(val, DATA.val.y)
    assert interpretations[0].accuracy >= true.accuracy - 0.02
    assert true in interpretations[:3]


def test_one_score_for_two_classes_of_a_table():
    data = load_dataset("blobs", classes=load_dataset("blobs").class_names[:2])
    model, run = LogisticRegression().fit(data.train.x, data.train.y), Run(data)
    (raw,) = (r for r in read_weights(sklearn(model), run.preprocessing) if "raw" in r.inputs)
    leads = np.diff(scores_under(run, raw))[:, 0]
    np.testing.assert_allclose(leads, model.decision_function(data.val.x))


def test_our_own_export_has_one_interpretation_whatever_the_order_of_the_classes(tmp_path):
    run, path = Run(DATA), tmp_path / "w.npz"
    run.step(30)
    path.write_bytes(weights_npz(run.moment()))
    splits = {name: DATA.split(name) for name in ("train", "val")}
    flipped = {name: Split(split.x, 3 - split.y) for name, split in splits.items()}
    other = Run(replace(DATA, class_names=list("dcba"), **flipped), Settings(pixel_range=255))
    (interpretation,) = read_weights(path, other.preprocessing)
    assert interpretation.accuracy == run.evaluate().val.accuracy
    np.testing.assert_allclose(interpretation.params[::-1, :-1] * 255, run.weights, atol=1e-6)
    run.change(features="colour")
    with pytest.raises(LensError, match="Raw values"):
        read_weights(path, run.preprocessing)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("It was unpickled.",)


def test_nothing_is_unpickled_and_each_refusal_names_its_cause(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([Trap()]))
    np.savez(tmp_path / "objects.npz", W=np.array([Trap()]))
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(Trap()))
    with zipfile.ZipFile(tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps(Trap()))
    for name, fill in {"nan": np.nan, "huge": 1e30, "cut": 0.0}.items():
        np.save(tmp_path / name, np.full((49, 4), fill))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-9])
    np.save(tmp_path / "other", np.zeros((3073, 10)))
    causes = {
        "objects.npy": "pickled",
        "objects.npz": "pickled",
        "model.pkl": "np.savez",
        "model.pt": "np.savez",
        "nan.npy": "finite",
        "huge.npy": "too large",
        "cut.npy": "cut off",
        "other.npy": r"\(3073, 10\).*\(4, 48\)",
        "missing.npy": "Could not read",
    }
    for name, cause in causes.items():
        with pytest.raises(LensError, match=cause):
            read_weights(tmp_path / name, Run(DATA).preprocessing)
