import json
import subprocess
import sys

import pytest
from PIL import Image

from linearlens.engine import Run
from linearlens.gui.cli import system_check
from linearlens.gui.cli.main import main


def printed(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_train_reports_and_saves(capsys, tmp_path):
    flags = [
        "--loss",
        "softmax",
        "--optimizer",
        "adam",
        "--learning-rate",
        "1e-2",
        "--batch-size",
        7,
    ]
    report = printed(
        capsys, "train", "--data", "blobs", *flags, "--steps", 30, "--save", tmp_path / "a.lens"
    )
    run = Run.open(tmp_path / "a.lens")
    assert (run.iteration, run.rate, run.settings.batch_size) == (30, 0.01, 7)
    assert (report["loss"], report["test_accuracy"]) == (
        run.evaluate().total_loss,
        run.test().accuracy,
    )
    assert report["diverged_at"] is None


def test_train_defaults_to_the_usual_length_and_the_datas_presets(capsys):
    assert printed(capsys, "train", "--data", "worked-svm")["steps"] == 2000
    report = printed(capsys, "train", "--data", "worked-svm", "--steps", 1)
    assert (report["loss"], report["val_accuracy"]) == (pytest.approx(4.3778, abs=1e-4), None)


def test_a_diverged_run_still_prints_valid_json(capsys):
    report = printed(capsys, "train", "--data", "blobs", "--learning-rate", "1e6")
    assert report["diverged_at"] == report["steps"] + 1
    json.dumps(report, allow_nan=False)


def test_data_and_lessons(capsys):
    report = printed(capsys, "data", "fashion")
    assert (report["shape"], report["skipped"]) == ([28, 28, 1], [])
    assert report["counts"] == {"train": 9000, "val": 1000, "test": 2000}
    assert {"svm-loss", "features"} <= {lesson["id"] for lesson in printed(capsys, "lessons")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --data nowhere", "nowhere"),
        ("train --data cifar10", "--download"),
        ("train --learning-rate -1", "learning_rate"),
        ("train --learning-rate nan", "learning_rate"),
        ("train --batch-size 0", "batch_size"),
        ("train --loss hinge", "hinge"),
        ("train --epochs 1 --steps 1", "not allowed"),
        ("train --steps -3", "-3"),
        ("train --data blobs --features hog", "needs images"),
        ("train --save no/folder/a.lens", "folder"),
        ("data", "SOURCE"),
        ("render --out a.bmp", ".png"),
        ("render --out a.png --size big", "--size"),
        ("render --out a.png --panel nope", "nope"),
        ("render --out a.png --lesson nope", "nope"),
        ("render --out a.png --lesson sgd --scene 99", "99"),
        ("missing.lens", "missing.lens"),
    ],
)
def test_bad_input_is_one_line_that_names_its_cause(qapp, capsys, words, cause):
    assert main(words.split()) != 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error


@pytest.mark.parametrize(
    ("words", "size"),
    [
        ("--size 1280x720 --step 5", (1280, 720)),
        ("--size 1024x768 --lesson svm-loss --present", (1024, 768)),
        ("--size 500x400 --data blobs --panel plane --theme dark", (500, 400)),
    ],
)
def test_render_draws_at_the_size_asked(qapp, tmp_path, words, size):
    assert main(["render", *words.split(), "--out", str(tmp_path / "a.png")]) == 0
    picture = Image.open(tmp_path / "a.png")
    assert picture.size == size
    assert len(picture.getcolors(1 << 24)) > 100


def test_render_films_a_run(qapp, tmp_path):
    words = "render --data worked-svm --panel scores --size 600x400 --step 3 --out"
    assert main([*words.split(), str(tmp_path / "a.gif")]) == 0
    assert Image.open(tmp_path / "a.gif").n_frames == 4


def test_commands_that_print_do_not_load_qt():
    script = (
        "import sys; from linearlens.gui.cli.main import main; main(['lessons']); "
        "main(['train', '--steps', '1']); sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lacks these libraries.")
def test_missing_libraries_are_named_with_the_command_that_installs_them(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(
        system_check, "_loads", lambda name: "cursor" not in name and "EGL" not in name
    )
    assert main([]) != 0
    assert "sudo apt install libegl1 libxcb-cursor0`" in capsys.readouterr().err


def test_data_and_train_say_what_was_done_and_take_roles_and_sizes(tmp_path, capsys):
    rows = "".join(f"{n % 3},{n if n % 10 else ''},{n // 30},{'ab'[n % 2]}\n" for n in range(60))
    (tmp_path / "t.csv").write_text(f"tier,a=b,batch,label\n{rows}")
    flags = ["--role", "tier=category", "--role", "batch=left-out", "--role", "a=b=feature"]
    flags += ["--val-size", "10%", "--test-size", "4"]
    done = "One-hot encoded tier; filled 6 missing values in a=b; left out batch."
    assert main(["data", str(tmp_path / "t.csv"), *flags, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["label"], report["summary"]) == ("label", f"Label: label. {done}")
    assert report["counts"] == {"train": 50, "val": 6, "test": 4}
    assert main(["train", "--data", str(tmp_path / "t.csv"), *flags]) == 0
    assert done in capsys.readouterr().out
    assert main(["data", "blobs", "--role", "tier"]) == 2
    assert "COLUMN=ROLE" in capsys.readouterr().err


def test_the_guesses_that_data_prints_can_be_given_back_as_flags(tmp_path, capsys):
    pixels = "".join(f"{'αβ'[n % 2]}\t{n}\t1\t2\t3\n" for n in range(10))
    (tmp_path / "t.txt").write_text(f"Dots\nlabel\tpx0\tpx1\tpx2\tpx3\n{pixels}", "utf-16")
    command = ["data", str(tmp_path / "t.txt")]
    flags = (
        "--encoding utf-16 --delimiter tab --header-row 2 --decimal . "
        "--picture-shape 2x2x1 --no-column-major"
    )
    assert main(command) == 0
    assert f"guessed  {flags}\n" in capsys.readouterr().out
    assert main([*command, *flags.split(), "--whole-picture", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["guessed"], report["shape"]) == ({}, [2, 2, 1])
