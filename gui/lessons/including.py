"""A lesson's `include` entries, each of which stands for scenes that are kept somewhere else."""

from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from linearlens.engine.common.errors import LensError
from linearlens.gui.lessons.assets import content_of, replace_assets
from linearlens.gui.lessons.files import Folder, LessonFiles
from linearlens.gui.lessons.library import FOLDER, built_in_ids
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.panels.shared.slide_pictures import points_outside


class Include(BaseModel):
    """An entry that includes another lesson's scenes.

    `only` numbers them from 1, in the order wanted.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    include: str
    only: list[StrictInt] | None = Field(default=None, min_length=1)

    def path_in(self, folder: Path) -> Path:
        """The file to include: a built-in lesson, or a file inside `folder`.

        Anything else is refused, even through a symbolic link, so that a lesson from someone else
        cannot read the user's other lessons.
        """
        if self.include in built_in_ids():
            return FOLDER / f"{self.include}.toml"
        name = PureWindowsPath(self.include).as_posix()
        path = folder / name
        is_outside = points_outside(self.include)
        exists = not is_outside and Folder(folder).has(name)
        is_linked_out = exists and not path.resolve().is_relative_to(folder.resolve())
        if is_outside or is_linked_out:
            raise LensError(
                f"{self.include!r} is outside the lesson's folder. Put it in that folder, or in "
                "a folder within it"
            )
        if not (exists and path.is_file()):
            raise LensError(
                f"{self.include!r} is neither a file beside the lesson nor one of "
                f"{', '.join(built_in_ids())}"
            )
        return path

    def chosen_from(self, scenes: list[Scene], noun: str) -> list[Scene]:
        """The scenes that `only` picks, or else all. A picked scene is never skipped."""
        if self.only is None:
            return scenes
        for number in self.only:
            if not 1 <= number <= len(scenes):
                raise LensError(
                    f"there is no {noun} {number}: those of {self.include!r} are numbered from 1 "
                    f"to {len(scenes)}"
                )
        return [scenes[number - 1].model_copy(update={"skip": False}) for number in self.only]


def as_section(lesson: Lesson) -> list[Scene]:
    """A lesson's scenes, with its title as their `section` unless they have one already."""
    return [
        scene.model_copy(update={"section": scene.section or lesson.title})
        for scene in lesson.scene
    ]


def borrowed(scene: Scene, source: LessonFiles, folder: Folder) -> Scene:
    """A scene from `source`, with its assets renamed so that `folder` can find them."""
    content = content_of(scene)
    replace_assets(content, lambda asset: folder.borrow(source, asset))
    return scene if content == content_of(scene) else Scene.model_validate(content)
