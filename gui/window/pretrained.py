"""Gets a pretrained network's weights and computes its features, before training on them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from weakref import WeakSet

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, WeightsMissing, download, remember_copy
from linearlens.engine.data.derived import Derived
from linearlens.engine.data.networks import FILE_NAME, NETWORKS
from linearlens.engine.data.selection import fewer
from linearlens.engine.explain.wording import about_duration
from linearlens.engine.features.pretrained import LONG_SECONDS, Pretrained
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.session.session import Session

Then = Callable[[], object]

SUGGESTED = "resnet18"
# When a subset of the images is offered, it is sized to take about this long.
SHORT_SECONDS = 20
FEWEST_PER_CLASS = 10


class PretrainedFeatures:
    """Computes features in the background. The run is unchanged until they are ready.

    `is_covered` says whether a presentation covers the window, in which case no dialog may open.
    """

    def __init__(
        self,
        session: Session,
        documents: Documents,
        dialogs: FileDialogs,
        is_covered: Callable[[], bool],
    ) -> None:
        self._session = session
        self._documents = documents
        self._dialogs = dialogs
        self._is_covered = is_covered
        self._runner = session.runner()
        self._suggested_for: WeakSet[Derived] = WeakSet()
        session.prepare_features = self.prepare
        session.weights_asked.connect(self.get_weights)
        session.frame.connect(self._suggest_for_photographs)

    def prepare(self, feature: Pretrained, then: Then) -> None:
        """Computes the features of the data on show, and calls `then` once they are there."""
        data = self._session.moment.data
        # The data may have been changed while the weights were being fetched.
        if refusal := feature.refusal(data.shape):
            self._session.report_error(LensError(f"{feature.title} {refusal}."))
            return

        def estimated(seconds: float) -> None:
            if seconds < LONG_SECONDS or self._is_covered():
                self._compute(feature, data, seconds, then)
            else:
                self._offer_fewer(feature, data, seconds, then)

        def failed(error: Exception) -> None:
            if isinstance(error, WeightsMissing):
                self.get_weights(feature.name, partial(self.prepare, feature, then), error.problem)
            else:
                self._session.report_error(error)

        self._runner.request(
            lambda _: feature.seconds_needed(data), estimated, title="Preparing", failed=failed
        )

    def get_weights(self, name: str, then: Then, problem: str = "") -> None:
        network = NETWORKS[name]
        problem = problem or WeightsMissing(name).problem
        if self._is_covered():
            self._session.report_error(LensError(f"{problem} End the presentation to get them."))
            return

        def fetch(work: Callable[[Progress], object], title: str) -> None:
            def failed(error: Exception) -> None:
                if isinstance(error, LensError):
                    self.get_weights(name, then, str(error))
                else:
                    self._session.report_error(error)

            self._runner.request(work, lambda _: then(), title=title, failed=failed)

        def use_copy(path: Path) -> None:
            fetch(partial(remember_copy, name, path), "Checking your copy")

        patterns = "Weights (*.safetensors)"
        self._ask(
            problem,
            f"They are one download of {network.size_text} from the Hugging Face Hub, and after "
            f"that they work offline. Your images stay on this computer. With no network, bring "
            f"a copy of {FILE_NAME} from {network.repository}.",
            {
                "Download": partial(fetch, partial(download, name), "Downloading the weights"),
                "Open a copy…": partial(
                    self._dialogs.ask_to_open, "Open the weights", patterns, use_copy
                ),
            },
        )

    def _offer_fewer(self, feature: Pretrained, data: Dataset, seconds: float, then: Then) -> None:
        wanted = max(data.count * SHORT_SECONDS / seconds, FEWEST_PER_CLASS * len(data.class_names))
        choices: dict[str, Then] = {}
        detail = "It is done once, in the background. If you cancel, what is done so far is kept."
        if wanted < 0.8 * data.count:
            subset = fewer(data, int(float(f"{wanted:.1g}")))
            shorter = seconds * subset.count / data.count
            detail += (
                f" A new run on {subset.count:,} of them would take {about_duration(shorter)}."
            )

            def start_new_run() -> None:
                self._documents.use_data(subset)
                self._session.when_caught_up(then)

            choices[f"Use {subset.count:,} images"] = partial(
                self._compute, feature, subset, shorter, start_new_run
            )
        choices[f"Use all {data.count:,}"] = partial(self._compute, feature, data, seconds, then)
        text = f"{feature.title} will take {about_duration(seconds)} over {data.count:,} images."
        self._ask(text, detail, choices)

    def _compute(self, feature: Pretrained, data: Dataset, seconds: float, then: Then) -> None:
        def done(_: object) -> None:
            # The user may have gone on to other data meanwhile.
            if self._session.moment.data.derived is data.derived:
                then()

        wait = f", {about_duration(seconds)}" if seconds >= 5 else ""
        title = f"Computing features{wait}"
        self._runner.request(partial(feature.prepare, data), done, title=title)

    def _ask(self, text: str, detail: str, choices: Mapping[str, Then]) -> None:
        """Ask a question, with a button for each choice. The first is the default."""
        box = QMessageBox(self._dialogs.parent, text=text, textFormat=Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("Pretrained features")
        box.setInformativeText(detail)
        for title, act in choices.items():
            button = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(lambda _=False, act=act: self._session.post(act))
            if not box.defaultButton():
                box.setDefaultButton(button)
                button.setProperty("kind", "primary")
                button.style().polish(button)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()

    def _suggest_for_photographs(self) -> None:
        derived = self._session.moment.data.derived
        if derived.has_photos and not derived.features and derived not in self._suggested_for:
            self._suggested_for.add(derived)
            self._session.notify(
                "Pixels seldom tell photographs apart. A pretrained network’s features often do.",
                f"Use {NETWORKS[SUGGESTED].title}",
                partial(self._session.change, features=SUGGESTED),
            )
