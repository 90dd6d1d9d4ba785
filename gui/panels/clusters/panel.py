"""The k-means panel: its controls, and the clustering that it runs in the background."""

from functools import partial

import numpy as np
from pydantic import Field
from PySide6.QtCore import Qt

from linearlens.engine.analysis.queries import SampledRows, advance_clustering, cluster_sample
from linearlens.engine.clusters import MOST_STEPS, Clustering, start_clusters
from linearlens.engine.common.progress import Progress
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.typeset import BREAK, Piece, Typeset, Words
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.clusters.content import ClusterContent
from linearlens.gui.panels.clusters.gallery import ClusterGallery
from linearlens.gui.panels.clusters.plots import ClusterScatter, InertiaCurve
from linearlens.gui.plots.legend import Key, Legend
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import IconButton, set_shown, set_usable
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, holding, vbox

VALUES = ("k", "examples", "step", "phase", "inertia", "purity")
MOST_SEEDS = 1_000_000
# The least height, at scale 1, at which the panel shows a legend.
LEGEND_FROM = 420
# Each button's icon, steps, title and tip.
BUTTONS = {
    "reset": ("reset", -MOST_STEPS, "First step", "Go back to the first centroids."),
    "back": ("back", -1, "Step back", "Undo one step of k-means."),
    "step": ("step", 1, "Step k-means", "Assign the examples, or move the centroids."),
    "end": ("epoch", MOST_STEPS, "Run to the end", "Step until no example changes cluster."),
}
# A long and a short description of each phase.
PHASES = {
    "start": ("each centroid starts on one example", "first centroids"),
    "assign": ("each example joins its nearest centroid", "join the nearest"),
    "move": ("each centroid moves to its members’ mean", "move to the mean"),
    "settled": ("converged, as no example changed cluster", "converged"),
}


class ClustersOptions(PanelOptions):
    k: int = Field(default=10, ge=1, le=50, description="How many clusters to look for.")
    step: int = Field(
        default=0,
        ge=0,
        le=MOST_STEPS,
        description="Odd steps assign the examples, and even steps move the centroids. "
        f"{MOST_STEPS} runs to the end.",
    )
    seed: int = Field(
        default=0, ge=0, lt=MOST_SEEDS, description="The random seed for the first centroids."
    )
    reveal: bool = Field(default=False, description="Show the labels, which k-means never sees.")
    centres: bool = Field(default=True, description="Show k-means. Off, only the points show.")
    ring: bool = Field(
        default=True, description="Ring the selected point. Picking a point turns this on."
    )


class ClustersPanel(Panel[ClustersOptions]):
    """Click a member or a point to select it. Up and Down go from cluster to cluster."""

    help = (
        "k-means groups examples without seeing any label. Step it until it converges, then "
        "show the labels to see whether its groups are the classes."
    )
    least_size = (330, 290)
    follows_run = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reveal = self.add_switch("reveal", "Show labels", "k-means never sees them.")
        self.add_command("New start", "Start again from other centroids.", self._start_anew)
        self.gallery = ClusterGallery()
        self.scatter = ClusterScatter()
        self.status = Typeset(lines=2)
        self.curve = InertiaCurve()
        self.curve.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.k = self.slider("k", "k", "How many clusters to look for.", Span(1, 20))
        self.buttons = {
            name: IconButton(icon, title, tip, partial(self.step_by, count))
            for name, (icon, count, title, tip) in BUTTONS.items()
        }
        self.gallery.chosen.connect(self._select)
        self.scatter.chosen.connect(self._select)
        self.legend = Legend()
        summary = hbox(Stretch(self.status, 5), Stretch(self.curve))
        self._method = holding(vbox(summary, hbox(*self.buttons.values(), Stretch(self.k))))
        extend(self.body, Stretch(self.gallery), Stretch(self.scatter), self.legend, self._method)
        self.scatter.hide()
        self.content: ClusterContent | None = None
        self._clustering: Background[Clustering] = self.background()
        self._data = Watch()
        self._problem = Watch()
        self._sample: SampledRows | None = None
        self._furthest = 0

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        return None if len(moment.data.train) > 1 else ("One example cannot be grouped.", "fashion")

    def draw(self, moment: Moment) -> None:
        options = self.options
        inputs = moment.inputs
        # Images are grouped by their pixels, whatever the features.
        source = moment.data if moment.data.is_images else inputs
        if self._data.changed(source):
            self._sample = cluster_sample(inputs)
            self._show(None)
        if self._problem.changed(*(problem := (source, options.k, options.seed))):
            self._clustering.clear()
            self._furthest = 0
        sample = self._sample
        reached = self._clustering.value
        assert sample is not None
        if not (reached and reached.settled):
            self._furthest = max(self._furthest, options.step)
        work = partial(_work, sample, options, reached)
        self._clustering.ask(
            work, problem, (self._furthest,), title="Clustering" if options.step > 4 else None
        )
        selection = self.session.selection
        self.scatter.has_centroids = options.centres
        set_shown(self._method, options.centres)
        # A small panel needs no legend, because each cluster is named.
        keyed = options.reveal and self.height() >= self.look.px(LEGEND_FROM)
        names = moment.data.class_names if keyed else []
        self.legend.show_keys([Key(name, shape="class", klass=k) for k, name in enumerate(names)])
        if history := self._history:
            found = np.flatnonzero(sample.rows == selection.row)
            selected = int(found[0]) if selection.split == "train" and len(found) else None
            selected = selected if options.ring else None
            state = history[min(options.step, len(history) - 1)]
            self._show(ClusterContent(inputs, sample, state, options.reveal, selected))

    def values(self) -> dict[str, str | None]:
        content = self.content
        if (
            content is None
            or content.inputs.data is not self.session.moment.data
            or not self._clustering.is_current
        ):
            return dict.fromkeys(VALUES)
        state = content.state
        counts = (f"{count:,}" for count in (len(state.centres), len(state.x), state.steps))
        return dict(
            zip(VALUES, (*counts, _phase(state), content.inertia, content.purity), strict=True)
        )

    def _show(self, content: ClusterContent | None) -> None:
        self.content = content
        planar = content is not None and content.sample.x.shape[1:] == (2,)
        set_shown(self.gallery, not planar)
        set_shown(self.scatter, planar)
        self.gallery.show_content(None if planar else content)
        self.scatter.show_content(content if planar else None)
        past = content.state.history[1:] if content else []
        self.curve.show_content(tuple(state.inertia or 0.0 for state in past))
        if content is None:
            self.status.show_pieces([])
            self.set_note("Clustering…")
            return
        state = content.state
        for name, button in self.buttons.items():
            set_usable(
                button, bool(state.steps) if name in ("reset", "back") else not state.settled
            )
        self.set_note(*_notes(content.inputs, len(state.x), content.reveal))
        self.status.show_pieces(*_statuses(content))

    @property
    def _history(self) -> list[Clustering]:
        return self._clustering.value.history if self._clustering.value else []

    def step_by(self, count: int) -> None:
        step = self.options.step
        history = self._history
        if history and (history[-1].settled or count < 0):
            step = min(step, history[-1].steps)
        if not self._clustering.is_current:
            # The user may have cancelled the last request.
            self._clustering.retry()
            self._furthest = max(0, len(history) - 1)
        self.set_options(step=min(max(0, step + count), MOST_STEPS))
        self.refresh()

    def _start_anew(self) -> None:
        self.set_options(seed=(self.options.seed + 1) % MOST_SEEDS, step=0)

    def _select(self, place: int) -> None:
        assert self.content is not None
        self.set_options(ring=True)
        self.session.select(split="train", row=int(self.content.sample.rows[place]))


def _work(
    sample: SampledRows, options: ClustersOptions, state: Clustering | None, progress: Progress
) -> Clustering:
    state = state or start_clusters(sample.x, min(options.k, len(sample.x)), options.seed)
    return advance_clustering(state, options.step, progress)


def _phase(state: Clustering) -> str:
    return "settled" if state.settled else state.phase


def _notes(inputs: Inputs, count: int, reveal: bool) -> list[str]:
    data = inputs.data
    kind = f"{data.noun}s"
    used = f"All {count:,}" if count == len(data.train) else f"{count:,} of {len(data.train):,}"
    labels = "labels shown" if reveal else "labels hidden"
    short = f"{used} training {kind}"
    full = f"{short}{', by their pixels' if data.is_images else ''}, {labels}"
    is_planar = inputs.width == 2 and not data.is_images
    key = "" if is_planar else ". Each centroid has its nearest members beside it"
    return [full + key, full, f"{short}, {labels}", f"{count:,} {kind}, {labels}"]


def _statuses(content: ClusterContent) -> list[list[Piece]]:
    """Versions of the status lines, from the fullest to the shortest."""
    state = content.state
    step = Words(f"Step {state.steps}: ", bold=True)
    inertia = [Words("inertia ", "muted"), Words(f"{content.inertia}   ")] if state.steps else []
    purity = [Words("purity ", "muted"), Words(f"{content.purity}", "accent", True)]
    figures = inertia + purity if content.reveal and state.steps else inertia
    figures = figures or [Words("Step k-means with the buttons below.", "muted")]
    return [
        [step, Words(text), BREAK, *shown]
        for shown in (figures, figures[-2:] if state.steps else [])
        for text in PHASES[_phase(state)]
    ]
