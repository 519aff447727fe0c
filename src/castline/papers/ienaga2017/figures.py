"""A study's tables and figures, as files."""

import json
import warnings
from pathlib import Path

from castline.errors import MissingExtraError
from castline.metrics.picture import confusion_svg
from castline.papers.ienaga2017.study import Study
from castline.store.outputs import output, write_output

try:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
except ImportError as error:
    raise MissingExtraError("Drawing a study's figures", "train") from error

FORMAT = 1
FILES = TABLES, CONFUSION, COMPONENTS, SPLITS = (
    "tables.json",
    "figure-3-confusion.svg",
    "figure-4-pca.svg",
    "figure-5-split.svg",
)
MARKERS = "o^sDvP"


def save_study(study: Study, folder: Path) -> None:
    stored = {
        "format": FORMAT,
        "people": study.people,
        "frames": study.frames,
        "tables": study.tables,
        "confusion": study.confusion.tolist(),
        "splits": [
            {"training": [0, trained], "test": [first, after], "accuracy": accuracy}
            for trained, first, after, accuracy in study.splits
        ],
    }
    write_output(folder / TABLES, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
    title = "Confusion matrix of the RBF SVM"
    matrix = confusion_svg(study.confusion, study.people, study.people, title=title, unit="frames")
    write_output(folder / CONFUSION, matrix)
    # Names stay text, never formulas, and the viewer's fonts draw them.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, figure in ((COMPONENTS, _components(study)), (SPLITS, _splits(study))):
            with output(folder / name) as scratch:
                figure.savefig(scratch, bbox_inches="tight")


def _components(study: Study) -> Figure:
    figure = Figure(figsize=(6, 5))
    axes = figure.subplots()
    dots = [
        axes.scatter(
            study.components[study.speakers == n, 0],
            study.components[study.speakers == n, 1],
            s=12,
            alpha=0.6,
            linewidths=0,
            marker=MARKERS[n % len(MARKERS)],
        )
        for n in range(len(study.people))
    ]
    axes.legend(dots, study.people, title="Speaker", loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(title="The test frames' joined vectors", xlabel="Component 1", ylabel="Component 2")
    return figure


def _splits(study: Study) -> Figure:
    figure = Figure(figsize=(7, 2.6))
    axes = figure.subplots()
    for row, (trained, first, after, accuracy) in enumerate(study.splits):
        training = axes.barh(row, trained, color="tab:blue")
        test = axes.barh(row, after - first, left=first, color="tab:orange")
        axes.text(101, row, "-" if accuracy is None else f"{accuracy:.1f}%", va="center")
    axes.legend([training, test], ["Training", "Test"], loc="lower left", framealpha=1)
    axes.set(xlim=(0, 100), yticks=[], xlabel="Percent of the frames, in order of time")
    axes.set_title("Accuracy of the RBF SVM on parts of the test data")
    axes.invert_yaxis()
    return figure
