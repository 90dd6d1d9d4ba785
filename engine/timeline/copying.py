"""An independent copy of a run's timelines. It shares every array, so it is quick to make."""

from copy import copy
from dataclasses import replace
from typing import Any

from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.playhead import Playhead
from linearlens.engine.timeline.timelines import Timelines


def copy_of(timelines: Timelines) -> Timelines:
    """An independent copy of the timelines: nothing that is done to either changes the other."""
    copies = {history: _copy_history(history) for history in timelines.histories}
    return Timelines(list(copies.values()), copies[timelines.current], timelines.experiments)


def _copy_history(old: History) -> History:
    new = History(old.data, old.all_inputs)
    branches = {branch: _copy_branch(branch) for branch in old.branches}
    new.branches = list(branches.values())
    new.left_behind = old.left_behind and branches[old.left_behind]
    new.revision = old.revision
    for head in old.heads:
        twin = Playhead(branches[head.branch], head.inputs, head.state, head.budget)
        if head.is_stuck:
            twin.try_next_step()
        new.heads.append(twin)
    new.head = new.heads[old.heads.index(old.head)]
    return new


def _copy_branch(old: Branch) -> Branch:
    containers: dict[str, Any] = {
        name: copy(value)
        for name, value in vars(old).items()
        if isinstance(value, list | dict | set)
    }
    return replace(old, trace=old.trace.before(old.length), **containers)
