"""Every file is written through `engine/common/atomic.py`, which spares what it must."""

import ast
import io
import re
import zipfile
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from linearlens.engine import LensError, Run, load_dataset
from linearlens.engine.common.atomic import write_file
from linearlens.engine.storage.table import table_csv
from linearlens.engine.weights import read_weights
from linearlens.gui.cli.main import main
from linearlens.gui.lessons.reading import open_lesson

PROJECT = Path(__file__).parents[1]
# Calls that write to, or move, whatever path they are given.
WRITES_A_PATH = re.compile(
    r".*\.(write_text|write_bytes|tofile|setFileName|extractall)"
    r"|os\.(replace|rename|renames)|shutil\.(copy|copy2|copyfile|copytree|move)|QSaveFile"
)
# Calls that write to their first argument, which must then be a stream.
WRITES_ITS_ARGUMENT = re.compile(r"np\.save\w*|QPdfWriter|QImageWriter|.*\.(savefig|to_csv)")
OPENS = re.compile(r"(.*\.)?(open|ZipFile|File|GzipFile)")
STREAMS = {"file", "buffer", "stream", "member", "out"}
# Code that writes only scratch files, in a temporary folder or the cache, with the reason.
SCRATCH = {
    "engine/data/files.py": "unpacks an archive into a temporary folder",
    "gui/cli/main.py": "opens the null device",
    "gui/cli/previews.py": "answers the presenter view on its standard output",
    "gui/lessons/archive.py": "unpacks a lesson of version 1 into a temporary folder",
    "gui/painting/formulas.py": "keeps typeset formulas in the cache",
}


def writes_directly(call, streams):
    name = ast.unparse(call.func)
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    first = ast.unparse(arguments[0]) if arguments else ""
    texts = [each.value for part in arguments for each in ast.walk(part) if is_text(each)]
    if OPENS.fullmatch(name):
        has_write_mode = any(re.fullmatch(r"([wax]|r\+)[bt+]*(:\w+)?|rb\+", t) for t in texts)
        return has_write_mode and first not in streams and name != "archive.open"
    is_picture = re.fullmatch(r".*(image|pixmap|frame|grab).*\.save", name, re.IGNORECASE)
    if WRITES_ITS_ARGUMENT.fullmatch(name) or is_picture:
        return first not in streams
    # `Path.replace` and `Path.rename` take one argument, where text's and a run's take two.
    is_move = name.endswith((".replace", ".rename")) and len(call.args) == len(arguments) == 1
    return is_move or bool(WRITES_A_PATH.fullmatch(name))


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def direct_writes(source):
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    streams = STREAMS | set(re.findall(r"([\w.]+) = (?:QBuffer|io\.BytesIO)\(", source))
    return [ast.unparse(call) for call in calls if writes_directly(call, streams)]


def test_no_code_writes_a_file_by_itself():
    """Use `write_file` or `replacing`, and name a stream `file` or `buffer`."""
    found = {
        path.relative_to(PROJECT).as_posix(): direct_writes(path.read_text("utf-8"))
        for folder in ("engine", "gui")
        for path in (PROJECT / folder).rglob("*.py")
    }
    del found["engine/common/atomic.py"]
    # A download grows in the cache, so that it can resume, and is checked before it is used.
    del found["engine/data/transfer.py"]
    # A file with a reason has one such write, so that no second can hide behind it.
    assert {name: calls for name, calls in found.items() if len(calls) > (name in SCRATCH)} == {}


@pytest.mark.parametrize(
    "line",
    [
        "path.write_text(text)",
        "open(name, 'w')",
        "path.open(mode='ab')",
        "zipfile.ZipFile(path, 'w')",
        "np.savez(path, x=x)",
        "widget.grab().save(str(path))",
        "QPdfWriter(str(path))",
        "shutil.copyfile(old, new)",
        "old.replace(new)",
    ],
)
def test_each_way_of_writing_is_noticed(line):
    assert direct_writes(line)


def picture(kind):
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4), "red").save(buffer, kind)
    return buffer.getvalue()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def test_a_file_is_replaced_only_by_its_own_kind(tmp_path):
    contents = {
        "lens": zipped("manifest.json", '{"format":"linearlens"}'),
        "lesson": zipped("lesson.json", "{}"),
        "npz": zipped("weights.npy", ""),
        "csv": b"step,epoch,loss,run\r\n",
        **{kind: picture(kind) for kind in ("png", "gif", "pdf")},
    }
    for old, new in permutations(contents, 2):
        # Under its own name, and under a name that claims to be the other kind.
        for path in (tmp_path / f"a.{old}", tmp_path / f"a.{new}"):
            path.write_bytes(contents[old])
            with pytest.raises(LensError, match="so it is not replaced"):
                write_file(path, contents[new])
            assert path.read_bytes() == contents[old]
            write_file(path, contents[old])
    assert not list(tmp_path.glob("*.part"))


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(LensError, match="not a file"):
        write_file(tmp_path, b"x")


SWEEP = ["sweep", "--data", "blobs", "--l2", "0.1", "--steps", "2", "--csv"]


@pytest.mark.parametrize("name", ["run.lens", "run.csv", "notes.txt", "model.py"])
def test_a_sweep_spares_other_files(tmp_path, capsys, name):
    path = tmp_path / name
    if path.stem == "run":
        Run(load_dataset("blobs")).save(path)
    else:
        path.write_text("# Hello, world\n")
    before = path.read_bytes()
    assert main([*SWEEP, str(path)]) != 0
    assert "is not a CSV table" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_a_sweep_replaces_its_own_table_under_any_name(tmp_path):
    assert [main([*SWEEP, str(tmp_path / "out.txt")]) for _ in range(2)] == [0, 0]


def test_imported_weights_are_not_written_over(tmp_path):
    run = Run(load_dataset("blobs"))
    path = tmp_path / "mine.npz"
    np.savez(path, W=run.weights, b=run.bias)
    read_weights(path, run.preprocessing)
    with pytest.raises(LensError, match="being read"):
        write_file(path, zipped("weights.npy", ""))


def test_a_lessons_picture_is_not_written_over(tmp_path, qapp):
    (tmp_path / "cat.png").write_bytes(picture("png"))
    scene = "title = 'A'\ndata = 'blobs'\npanels = ['picture']\noptions.picture.file = 'cat.png'"
    (tmp_path / "mine.toml").write_text(f"title = 'Mine'\n[[scene]]\n{scene}")
    open_lesson(str(tmp_path / "mine.toml"))
    with pytest.raises(LensError, match="being read"):
        write_file(tmp_path / "cat.png", picture("png"))


def test_data_that_a_script_loaded_is_not_written_over(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(table_csv(load_dataset("blobs")))
    run = Run(load_dataset(path))
    with pytest.raises(LensError, match="being read"):
        write_file(path, table_csv(run.data))
