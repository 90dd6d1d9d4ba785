"""Finds and renames a scene's assets: its runs, own data, pictures and PDF pages."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from linearlens.engine.data import BUILTINS, LoadOptions
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.panels.pipeline import EXAMPLE
from linearlens.gui.panels.shared.slide_pictures import BUNDLED


class Asset(NamedTuple):
    """A file that a scene refers to. For data, `options` say how it is to be loaded."""

    kind: Literal["picture", "page", "data", "run"]
    name: str
    options: LoadOptions | None = None

    @property
    def file(self) -> str:
        """The file, or member of a store, that holds the asset. The pages of a PDF share one."""
        return split_page_name(self.name)[0] if self.kind == "page" else self.name


def page_name(file: str, number: int) -> str:
    return f"{file}#page={number}"


def split_page_name(name: str) -> tuple[str, int]:
    """The PDF's name and the page's number, which is 1 if the name gives none."""
    found = re.fullmatch(r"(.*)#page=(\d{1,9})", name)
    return (found[1], int(found[2])) if found else (name, 1)


def content_of(scene: Scene) -> dict[str, Any]:
    """A scene as plain data, which can be changed and then checked again."""
    return scene.model_dump(mode="json", exclude_defaults=True)


def pages_in(content: dict[str, Any]) -> list[dict[str, Any]]:
    """The pages in a scene's content: the scene itself, and then its reveals."""
    return [content, *content.get("reveal", [])]


def replace_assets(content: dict[str, Any], replace: Callable[[Asset], str]) -> None:
    """Give each asset in a scene's content the name that `replace` returns, in place.

    A dataset's new name refers to the data after loading, so its `load` options are removed.
    """
    _replace_data(content, replace)
    for page in pages_in(content):
        if page.get("run"):
            page["run"] = replace(Asset("run", page["run"]))
        options = page.get("options", {})
        if options.get("page", {}).get("file"):
            options["page"]["file"] = replace(Asset("page", options["page"]["file"]))
        stages = options.get("pipeline", {}).get("stages", [])
        places = [(stage, "picture") for stage in stages if isinstance(stage, dict)]
        for holder, key in [(options.get("picture", {}), "file"), *places]:
            if holder.get(key, "") not in ("", EXAMPLE, *BUNDLED):
                holder[key] = replace(Asset("picture", holder[key]))


def assets_of(lesson: Lesson) -> set[Asset]:
    assets: set[Asset] = set()

    def note(asset: Asset) -> str:
        assets.add(asset)
        return asset.name

    for scene in lesson.scene:
        replace_assets(content_of(scene), note)
    return assets


def _replace_data(content: dict[str, Any], replace: Callable[[Asset], str]) -> None:
    larger = content.get("larger") or {}
    own = [each for each in (content, larger) if "data" in each and each["data"] not in BUILTINS]
    if own and larger and "load" in content:
        # The larger data takes the scene's options, if it has none of its own.
        larger.setdefault("load", content["load"])
    for holder in own:
        options = LoadOptions(**holder.pop("load", {}))
        if holder is content and content.get("run"):
            # A run brings its own data, so this is never read.
            del content["data"]
        else:
            holder["data"] = replace(Asset("data", holder["data"], options))
