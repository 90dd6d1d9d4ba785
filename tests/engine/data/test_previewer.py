import numpy as np
import pytest

from linearlens.engine.common.progress import silent
from linearlens.engine.data import LoadOptions, fingerprint, load_dataset
from linearlens.engine.data.previewer import Previewer
from linearlens.engine.data.readers import image_folder
from linearlens.engine.data.readers.tables import text
from tests.engine.data import samples

TRIALS = [
    {"classes": ("0", "2")},
    {"per_class": 3},
    {},
    {"classes": ("1", "2"), "per_class": 4},
    {"classes": ("1", "2"), "image_size": 4},
    {"per_class": 20},
    {"val_size": 12, "test_size": 0.1, "classes": ("0", "1")},
]


@pytest.mark.parametrize("kind", ["folder", "npz"])
def test_each_trial_is_what_load_dataset_gives(tmp_path, kind):
    arrays = {"a.npz": samples.npz(X=samples.noise(90, 8, 8, 3), y=samples.labels(90))}
    files = samples.pictures("0", "1", "2", each=110) if kind == "folder" else arrays
    previewer = Previewer(samples.write(tmp_path, files))
    tried = [previewer.preview(LoadOptions(**trial), silent) for trial in TRIALS]
    for trial, preview in zip(TRIALS, tried, strict=True):
        expected = load_dataset(tmp_path, **trial)
        assert fingerprint(preview.data) == fingerprint(expected)
        assert preview.data.options == expected.options
        assert [each.name for each in preview.classes] == ["0", "1", "2"]
        counts = [len(each.rows) for each in preview.classes if each.number is not None]
        assert counts == np.bincount(expected.train.y).tolist()


def test_each_picture_is_decoded_once(tmp_path, monkeypatch):
    decoded, decode = [], image_folder.decode
    monkeypatch.setattr(image_folder, "decode", lambda *a: decoded.append(a) or decode(*a))
    previewer = Previewer(samples.write(tmp_path, samples.pictures("0", "1", "2")))
    for trial in TRIALS[:4]:
        previewer.preview(LoadOptions(**trial), silent)
    assert len(decoded) == 15


@pytest.mark.parametrize("zipped", [False, True])
def test_a_table_is_parsed_once_and_offers_its_columns(tmp_path, monkeypatch, zipped):
    parsed, parse = [], text.from_rows
    monkeypatch.setattr(text, "from_rows", lambda *a: parsed.append(a) or parse(*a))
    rows = "size,class,wet\n" + "".join(f"{n}.5,{'ab'[n % 2]},{n % 3}\n" for n in range(12))
    files = {"t.zip": samples.zipped({"t.csv": rows.encode()})} if zipped else {"t.csv": rows}
    previewer = Previewer(samples.write(tmp_path, files) / next(iter(files)))
    assert previewer.preview(LoadOptions(), silent).data.class_names == ["a", "b"]
    assert previewer.preview(LoadOptions(label="wet"), silent).data.class_names == ["0", "1", "2"]
    assert (previewer.choices.labels, len(parsed)) == (["class", "wet", "size"], 1)
