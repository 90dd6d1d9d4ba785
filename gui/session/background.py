"""A value that is too slow to work out within a frame."""

from collections.abc import Callable
from typing import Generic, TypeVar

from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.painting.watch import Watch
from linearlens.gui.session.tasks import TaskRunner

Value = TypeVar("Value")


class Background(Generic[Value]):
    """Call `ask` whenever it is needed. `arrived` is called when there is a new `value`."""

    def __init__(self, runner: TaskRunner, arrived: Callable[[], object]) -> None:
        self.value: Value | None = None
        # False while `value` answers an earlier question than the last.
        self.is_current = False
        self._runner = runner
        self._arrived = arrived
        self._subject = Watch()
        self._question = Watch()
        self._asked = 0

    def ask(
        self,
        work: Callable[[Progress], Value],
        subject: tuple[object, ...],
        question: tuple[object, ...] = (),
        *,
        quick: bool = False,
        patient: bool = False,
        title: str | None = None,
    ) -> Value | None:
        """The latest answer. `work` is started if the subject or the question is new.

        The answer to an earlier question stands in meanwhile, but never one about another
        subject. `quick` work is done at once. `patient` lets work that is under way finish
        first: play and drags must ask that way, or nothing would ever finish.
        """
        if other_subject := self._subject.changed(*subject):
            self.value = None
        if not (self._question.changed(*question) or other_subject):
            return self.value
        asked = self._asked = self._asked + 1
        self.is_current = quick

        def keep(value: Value) -> None:
            self.value = value
            self.is_current = asked == self._asked
            self._arrived()

        if quick:
            self._runner.cancel()
            self.value = work(silent)
        else:
            self._runner.request(work, keep, interrupt=other_subject or not patient, title=title)
        return self.value

    def answer_with(self, value: Value) -> None:
        """Take a known value as the answer to the last question, and stop working it out."""
        self._runner.cancel()
        self.value = value
        self.is_current = True

    def clear(self) -> None:
        self._runner.cancel()
        self._subject.forget()
        self.value = None
        self.is_current = False

    def retry(self) -> None:
        """Let the next `ask` start again, as after the user has cancelled the work."""
        if not (self.is_current or self._runner.busy):
            self._question.forget()
