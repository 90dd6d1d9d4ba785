"""A scene's task as the editor's boxes hold it. Conditions and hints are named like `2.hint`."""

from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.gui.lessons.model import MOST_CONDITIONS, MOST_HINTS, Scene

# The boxes of each list, with the field that they fill and how many there are.
LISTS = {"goal": ("goal", MOST_CONDITIONS), "hint": ("hints", MOST_HINTS)}


def task_texts(scene: Scene) -> dict[str, str]:
    texts = {"may_change": " ".join(scene.changeable)}
    if (task := scene.task) is None:
        return texts
    texts["text"] = task.text
    texts["solution"] = task.solution.text if task.solution else ""
    texts["success"] = task.success
    for box, (field, _) in LISTS.items():
        texts |= {f"{index}.{box}": text for index, text in enumerate(getattr(task, field))}
    return texts


def task_content(scene: Scene, texts: dict[str, str]) -> dict[str, Any] | None:
    """The task that the boxes describe, or None if all are empty.

    The actions of a recorded solution are kept.
    """
    if not any(text.strip() for box, text in texts.items() if box != "may_change"):
        return None
    task: dict[str, Any] = {"text": texts.get("text", ""), "success": texts.get("success", "")}
    for box, (field, count) in LISTS.items():
        typed = (texts.get(f"{index}.{box}", "") for index in range(count))
        task[field] = [text for text in typed if text.strip()]
    if not task["goal"]:
        raise LensError("a task needs a goal, such as loss < 0.2")
    task["may_change"] = texts.get("may_change", "").split()
    solution = scene.task.solution if scene.task else None
    recorded = solution.model_dump(mode="json", exclude_defaults=True) if solution else {}
    recorded["text"] = texts.get("solution", "")
    task["solution"] = recorded if any(recorded.values()) else None
    return task
