"""The 2-D view: its controls, and the decision regions that it asks for."""

from collections.abc import Callable

import numpy as np

from linearlens.engine.analysis.plane import Decisions, Rows, Slice, knn_decisions, linear_decisions
from linearlens.engine.common.arrays import seeded
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import Dataset, SplitName
from linearlens.engine.data.drawing import blank_drawing
from linearlens.engine.explain.wording import percent
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.typeset import Headline, Piece, Words
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.plane.choosers import Choosers, keys_for
from linearlens.gui.panels.plane.editing import PointEditor, is_edit_of
from linearlens.gui.panels.plane.field import NOTHING, Field, PlaneContent, PlaneQuery
from linearlens.gui.panels.plane.options import PlaneOptions
from linearlens.gui.plots.legend import Legend
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.layouts import Stretch, extend, hbox

MOST_POINTS = 1500
# With more classes or inputs than this, the regions are too slow to find within a frame.
QUICK_CLASSES = 4
QUICK_WIDTH = 64
KNN_CELLS = 60_000
TOOLS = {"pick": "Pick", "brush": "Brush", "eraser": "Eraser", "line": "Line"}


class PlanePanel(Panel[PlaneOptions]):
    """The 2-D view, in which points can be selected, moved, added and removed.

    Click a point to select it, and drag it to move it. After choosing a class in the legend or
    under Add, a click adds a point. Up and Down pick a point, Shift and the arrows move it, Enter
    adds one beside it and Delete removes it. Under kNN, a drag on the plane moves a query. In the
    lifted view, a drag or Shift and the arrows turn the camera.
    """

    help = (
        "Each point is an example, and each shade is where a class is predicted. Decision "
        "boundaries are straight unless the features are non-linear. Drag a point, paint "
        "more, or draw a decision boundary."
    )
    phases = ("batch",)
    least_size = (300, 260)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._add_options()
        self.figures = Headline()
        self.legend = Legend(pick=self._click_key)
        self.field = Field()
        self.choosers = Choosers(self.set_options)
        tip = (
            "How many neighbours vote. With one, the decision boundary follows every point. "
            "More make it smoother."
        )
        self.k = self.slider("k", "k", tip, Span(1, 100, log=True))
        top = hbox(Stretch(self.figures), self.choosers.adding)
        extend(self.body, self.choosers, top, self.legend, Stretch(self.field), self.k)
        self.field.next_frame.timeout.connect(session.redraw)
        # The rows above the plot can resize it while the panel's own size stays the same.
        self.field.resized.connect(session.redraw)
        self.field.navigation.moved.connect(session.redraw)
        self.editor = PointEditor(session, self.field)
        self.editor.changed.connect(lambda changes: self.set_options(**changes))
        # While a new drawing has no points: the empty dataset to show, and the run's real data.
        self._blank: tuple[Dataset, Dataset] | None = None
        self._slice: Slice | None = None
        self._sliced = Watch()
        self._decisions: Background[Decisions] = self.background()
        self._laid_out = Watch()
        self._decided_by = Watch()

    def _add_options(self) -> None:
        models = {"linear": "Linear", "knn": "kNN"}
        self.add_choice("model", "Model", "The run's classifier, or a vote of neighbours.", models)
        tip = (
            "Raise each point by its score difference. A flat plane then separates the "
            "predicted classes."
        )
        self._lift = self.add_switch("lift", "Lift", tip)
        tip = (
            "Pick and move points, paint or erase them, or draw the classifier's decision boundary."
        )
        self.add_choice("tool", "Tool", tip, TOOLS)
        self._metric = self.add_metric_choice()
        self._metric.offered = False
        tip = "Beyond its dashed line a class wins by the margin ε, and its points have no loss."
        self._margins = self.add_switch("margins", "Margins", tip)
        tip = "Each class's weights, pointing the way that its score rises fastest."
        self._arrows = self.add_switch("arrows", "Arrows", tip)
        self.add_switch("regions", "Regions", "Where each class would be predicted.")
        tip = "Points that the model never trains on, drawn hollow."
        self._validation = self.add_switch("validation", "Validation", tip)
        self.add_switch("mistakes", "Mistakes", "Ring the points that are misclassified.", False)
        self._batch = self.add_switch("batch", "Next batch", "The next step's examples.", False)
        self.add_switch("equal", "Equal axes", "One scale for both axes.", False)

    def start_drawing(self, classes: int, begin_run: Callable[[Dataset], object]) -> None:
        """Show a blank plane. The first stroke makes a dataset, which is passed to `begin_run`."""
        self._blank = blank_drawing(classes), self.session.moment.data
        self.editor.tools.begin_run = begin_run
        self.set_options(
            **dict(PlaneOptions(tool="brush", add=0, validation=True, batch=False, ring=False))
        )
        self.refresh()

    def _data(self, moment: Moment) -> Dataset:
        if self._blank and not (self._blank[1] is moment.data and self.options.tool == "brush"):
            self._blank = self.editor.tools.begin_run = None
        return self._blank[0] if self._blank else moment.data

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        data = self._data(moment)
        if not data.is_images and data.shape[0] > 1:
            return None
        has = "is of images" if data.is_images else "has only one"
        return f"A plane shows two columns of a table, and this data {has}.", "blobs"

    @property
    def _model(self) -> object:
        options = self.options
        return (options.k, options.metric) if options.model == "knn" else options.model

    def values(self) -> dict[str, str | None]:
        decisions = self._decisions.value
        current = decisions and decisions.slice.inputs is self.session.moment.inputs
        if decisions is None or not current or not self._decided_by.matches(self._model):
            return dict.fromkeys(("train_accuracy", "val_accuracy", "wrong", "points"))
        train, val = decisions.accuracy("train"), decisions.accuracy("val")
        return {
            "train_accuracy": None if train is None else percent(train),
            "val_accuracy": None if val is None else percent(val),
            "wrong": f"{decisions.wrong['train'].sum():,}",
            "points": f"{len(decisions.wrong['train']):,}",
        }

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return moment.state, self.field.size(), self.field.bounds, self.field.glide.shown.lift > 0

    def draw(self, moment: Moment) -> None:
        field = self.field
        options = self.options
        picked = self.session.selection
        settings = moment.settings
        data = self._data(moment)
        in_batches = options.model == "linear" and settings.batch_size < len(data.train)
        if self._laid_out.changed(
            data, moment.inputs, options, self.look, field.size(), in_batches, settings.loss
        ):
            self._lay_out(moment, data, in_batches)
        field.wrong = field.batch = field.picked = NOTHING
        field.decisions = field.query = None
        field.viewport().update()
        if self._blank:
            self.figures.show_pieces([Words("A new drawing", "muted")])
            self.set_note()
            return
        content = field.shown
        plane_slice = self._slice_for(moment)
        assert content is not None
        field.decisions = self._decisions_for(moment, plane_slice)
        field.lifted = picked.klass or 0
        if options.mistakes and field.decisions and field.decisions.slice.rows is content.rows:
            wrong = field.decisions.wrong
            field.wrong = np.vstack([content.points(name)[wrong[name]] for name in field.splits])
        if in_batches and options.batch:
            rows = moment.next_batch
            sampled = len(data.train) > MOST_POINTS
            rows = np.intersect1d(rows, content.rows["train"]) if sampled else rows
            field.batch = content.points("train", rows)
        if options.model == "knn" and options.query:
            place = np.array(options.query)
            found = plane_slice.neighbours(
                plane_slice.inputs_at(place[None]), options.k, options.metric
            )
            near = content.points("train", plane_slice.voters[found.rows[0]])
            field.query = PlaneQuery(place, near, found.labels[0], int(found.predictions[0]))
        elif options.ring and picked.split in field.splits:
            field.picked = content.points(picked.split, np.array([picked.row]))
        self._write_figures(moment)
        self._write_note(plane_slice)

    def _lay_out(self, moment: Moment, data: Dataset, in_batches: bool) -> None:
        field = self.field
        options = self.options
        old = self.field.shown
        linear = options.model == "linear"
        columns = _columns(options, data.shape[0])
        edited = old is not None and is_edit_of(old.data, data) and old.columns == columns
        if old is None or old.data is not data or old.columns != columns:
            field.show_content(PlaneContent(data, _sample(data), columns), edited)
        assert field.shown is not None
        field.options = options
        names = data.feature_names or moment.inputs.columns
        field.x_axis.title, field.y_axis.title = (names[column] for column in columns)
        field.frame(edited)
        self.k.setVisible(not linear)
        is_flat = field.shown.is_editable and moment.inputs.feature.is_raw and not options.lift
        self.offer(self._metric, not linear)
        self.offer(self._lift, linear)
        self.offer(self._margins, linear and moment.settings.applies("margin"))
        self.offer(self._arrows, linear and is_flat and field.suits_arrows)
        self.offer(self._validation, bool(len(data.val)))
        self.offer(self._batch, in_batches)
        self.choosers.show_choices(field, names, self.width() / 3.5)
        self.legend.show_keys(keys_for(field, in_batches))

    def _slice_for(self, moment: Moment) -> Slice:
        content = self.field.shown
        view = self.field.bounds
        assert content is not None
        if self._sliced.changed(moment.inputs, content.columns, view) or self._slice is None:
            self._slice = Slice(moment.inputs, content.columns, view, content.rows)
        return self._slice

    def _decisions_for(self, moment: Moment, plane_slice: Slice) -> Decisions | None:
        options = self.options
        state = moment.state
        inputs = plane_slice.inputs
        linear = options.model == "linear"
        shape = self._grid_shape(plane_slice)
        # The lifted surface is still needed while the view animates back to flat.
        traced = options.lift or self.field.glide.shown.lift > 0

        def work(progress: Progress) -> Decisions:
            if linear:
                return linear_decisions(plane_slice, state, options.margins, traced)
            return knn_decisions(plane_slice, options.k, options.metric, shape, progress)

        found = self._decisions.ask(
            work,
            # An edit keeps the test split, so the regions from before it are shown until new ones
            # are ready.
            (id(inputs.data.test), plane_slice.columns),
            (plane_slice, *((state, options.margins, traced) if linear else (self._model,))),
            quick=linear and len(state.params) <= QUICK_CLASSES and inputs.width <= QUICK_WIDTH,
            patient=self._decided_by.matches(self._model),
            title="Finding neighbours"
            if not linear and len(plane_slice.voters) > MOST_POINTS
            else None,
        )
        if self._decisions.is_current:
            self._decided_by.changed(self._model)
        return found

    def _grid_shape(self, plane_slice: Slice) -> tuple[int, int]:
        """The rows and columns of the grid of square cells on which kNN is evaluated.

        The grid is coarser when each prediction costs more.
        """
        width, height = self.field.area.size().toTuple()
        work = min(max(1, len(plane_slice.voters) / 500, self.options.k / 20), 20)
        cells = KNN_CELLS / max(work, plane_slice.inputs.width / 16)
        side = max(1.0, (width * height / cells) ** 0.5)
        return max(1, round(height / side)), max(1, round(width / side))

    def _write_figures(self, moment: Moment) -> None:
        figures = self.values()
        decisions = self.field.decisions
        if decisions is None or figures["points"] is None:
            self.figures.show_pieces([Words("Working…", "muted")])
            return
        options = self.options
        if not (options.regions or options.mistakes or options.lift or options.query):
            # No classifier is on show for an accuracy to describe.
            self.figures.show_pieces([Words(f"{figures['points']} training points", "muted")])
            return
        train = Words(f"Training {figures['train_accuracy']}", "accent", True)
        val = [Words(f"   Validation {figures['val_accuracy']}", "warm", True)]
        val = val if figures["val_accuracy"] else []
        wrong = Words(f"  ({figures['wrong']} of {figures['points']} incorrect)", "muted")
        lags = decisions.iteration not in (None, moment.iteration)
        lag: list[Piece] = [Words(f"Step {decisions.iteration:,}: ", "muted")] if lags else []
        self.figures.show_pieces(
            [*lag, train, wrong, *val], [*lag, train, *val], [*lag, train], lag
        )

    def _write_note(self, plane_slice: Slice) -> None:
        """Set a note that says which columns or points the picture leaves out."""
        data = plane_slice.inputs.data
        shown = len(plane_slice.rows["train"])
        parts = []
        if data.shape[0] > 2:
            rest = "the other columns at their means, so a point may differ from its shade"
            parts.append((f"A slice, with {rest}.", f"A slice of {data.shape[0]:,} columns."))
        if shown < len(data.train):
            count = f"{shown:,} of {len(data.train):,}"
            alone = self.options.model == "knn" and len(plane_slice.voters) == shown
            full = (
                f"Showing and scoring {count} training points{'; only they vote' if alone else ''}."
            )
            parts.append((full, f"{count} points{' vote' if alone else ''}."))
        self.set_note(*(" ".join(version) for version in zip(*parts, strict=True)))

    def _click_key(self, index: int) -> None:
        if index < len(self._data(self.session.moment).class_names):
            again = index == self.options.add and self.options.tool == "pick"
            self.choosers.choose_class(-1 if again else index)


def _columns(options: PlaneOptions, count: int) -> tuple[int, int]:
    """The two columns to plot: those in the options if valid, and otherwise the first two."""
    fits = count > 2 and options.across != options.up and max(options.across, options.up) < count
    return (options.across, options.up) if fits else (0, 1)


def _sample(data: Dataset) -> Rows:
    """The rows to show of each split.

    A large split is sampled, but its last rows are always kept so that new points show.
    """
    names: tuple[SplitName, ...] = ("train", "val") if len(data.val) else ("train",)
    rows = {name: np.arange(len(data.split(name))) for name in names}
    newest = MOST_POINTS // 30
    for name, every in rows.items():
        if len(every) > MOST_POINTS:
            count = MOST_POINTS - newest
            drawn = seeded(0).random_sample(len(every) - newest).argpartition(count)[:count]
            rows[name] = np.append(np.sort(drawn), every[-newest:])
    return rows
