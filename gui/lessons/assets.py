"""The files that a lesson names: its runs, its own data and its pictures."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from linearlens.engine.data import BUILTINS
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.panels.pipeline import EXAMPLE
from linearlens.gui.panels.shared.slide_pictures import BUNDLED

# From a file's name, and whether it is a picture, to its new name.
Rename = Callable[[str, bool], str]


def content_of(scene: Scene) -> dict[str, Any]:
    """Plain data that can be changed, and checked again."""
    return scene.model_dump(mode="json", exclude_defaults=True)


def rename_files(scene: dict[str, Any], rename: Rename) -> None:
    """In place, in a scene's content."""
    for holder in (scene, scene.get("larger") or {}):
        if "data" in holder and holder["data"] not in BUILTINS:
            holder["data"] = rename(holder["data"], False)
    for page in (scene, *scene.get("reveal", [])):
        if page.get("run"):
            page["run"] = rename(page["run"], False)
        options = page.get("options", {})
        stages = options.get("pipeline", {}).get("stages", [])
        places = [(stage, "picture") for stage in stages if isinstance(stage, dict)]
        for holder, key in [(options.get("picture", {}), "file"), *places]:
            if holder.get(key, "") not in ("", EXAMPLE, *BUNDLED):
                holder[key] = rename(holder[key], True)


def files_of(lesson: Lesson) -> set[str]:
    names: set[str] = set()

    def note(name: str, is_picture: bool) -> str:
        names.add(name)
        return name

    for scene in lesson.scene:
        rename_files(content_of(scene), note)
    return names


def files_under(path: Path) -> list[Path]:
    """A file itself, or all that are not hidden in a folder."""
    if not path.is_dir():
        return [path]
    files = (each for each in path.rglob("*") if each.is_file())
    return [f for f in files if not any(p.startswith(".") for p in f.relative_to(path).parts)]
