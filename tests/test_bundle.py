"""What `./run package` takes and leaves. Using the bundle itself is .ci/bundle/check.py's job."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

contents = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[1] / ".ci/bundle/contents.py"))
)


@pytest.mark.parametrize(
    ("name", "is_wanted"),
    [
        ("PySide6/Qt6Core.dll", True),
        ("PySide6/Qt/lib/libQt6Svg.so.6", True),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt6VirtualKeyboard.dll", False),
        ("PySide6/Qt/lib/libQt6WaylandCompositor.so.6", False),
        ("PySide6/Qt/lib/QtQuickTimeline.framework/Resources/Info.plist", False),
        ("PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll", False),
    ],
)
def test_only_the_lgpl_parts_of_qt_are_taken(name, is_wanted):
    assert contents.is_wanted(name, "BINARY") == is_wanted


def test_the_apps_own_packages_are_taken_but_not_the_heic_reader():
    taken = contents.packages().keys()
    assert {"numpy", "pyside6-essentials", "ziafont"} <= taken
    assert not {"pillow-heif", "pytest"} & taken


def test_a_gpl_library_stops_the_build(tmp_path):
    (tmp_path / "libreadline.so.8").touch()
    with pytest.raises(SystemExit, match="libreadline"):
        contents.refuse_gpl(tmp_path)


def test_the_list_of_packages_points_only_to_folders_that_are_there(tmp_path, monkeypatch):
    # PyInstaller is installed only for packaging, so pytest stands in for it.
    names = contents.write_licences.__globals__
    find = names["distribution"]
    monkeypatch.setitem(names, "distribution", lambda n: find(n.replace("pyinstaller", "pytest")))
    folder = tmp_path / "licences"
    contents.write_licences(folder)
    lines = (folder / "packages.txt").read_text("utf-8").splitlines()
    assert any(line.startswith("linearlens ") for line in lines)
    for line in lines:
        assert "see its folder" not in line or (folder / line.split()[0]).is_dir()
    assert (folder / "LGPL-2.1.txt").is_file()
