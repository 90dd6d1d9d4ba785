"""The sweep panel's status messages. A tuple holds versions of one, the longest first."""

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import percent
from linearlens.engine.neighbours import Sample
from linearlens.engine.sweeps import Sweep, Trial
from linearlens.engine.training.evaluation import Evaluation
from linearlens.engine.training.length import USUAL_LENGTH
from linearlens.gui.panels.sweep.plan import SweepPlan


def progress_text(plan: SweepPlan, sweep: Sweep | None, busy: bool) -> tuple[str, ...]:
    if sweep and sweep.sample:
        return _sample_text(plan.data, sweep.sample)
    done = len(sweep.trials) if sweep else 0
    count = plan.size
    trials = counted(count, "trial")
    if busy:
        return (f"{done} of {trials} done…",)
    if done:
        return ("Every trial diverged." if done == count else f"Stopped at {done} of {count}.",)
    if plan.over == "k":
        return (f"{trials}.",)
    if plan.length is None:
        return f"{trials}, each trained afresh for {USUAL_LENGTH}.", f"{trials}."
    end = f"step {plan.length:,}" if plan.over == "grid" else f"epoch {plan.length}"
    return f"{trials}, each trained afresh to {end}.", f"{trials}."


def opened_text(tried: str, trial: Trial, result: Evaluation) -> str:
    text = f"Opened {tried} as a run, at step {result.iteration:,}."
    if result.val and trial.val_accuracy is not None:
        now = percent(result.val.accuracy)
        before = percent(trial.val_accuracy)
        if now != before:
            return f"{text} It gets {now}, not {before}: a sweep rounds its sums differently."
    return text


def _sample_text(data: Dataset, sample: Sample) -> tuple[str, ...]:
    voters = f"{sample.voters:,} of {len(data.train):,}"
    val = f"{sample.val:,} of {len(data.val):,}"
    return (
        f"A first look: {voters} training examples vote on {val} validation examples.",
        f"A sample: {voters} vote on {val}.",
        f"A sample: {sample.voters:,} vote on {sample.val:,}.",
    )
