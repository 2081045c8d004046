"""The report's shaded confusion matrix, as values for its template."""

from typing import Any

from penjing.tasks.classification import ClassScores
from penjing.views.format import amount, percent_or_dash, shown
from penjing.views.picture.colours import LINE, PALETTE, WHITE, blend, text_colour
from penjing.views.task_text import MAX_CLASSES_IN_MATRIX

CORRECT_COLOUR, WRONG_COLOUR, EMPTY_COLOUR = PALETTE[0], PALETTE[5], "#f4f6f8"


def _cell(count: float, class_total: float, *, correct: bool) -> tuple[str, str, str]:
    """A cell's text, background and text colour. It is shaded by its share of the actual class."""
    if not count:
        return "0", EMPTY_COLOUR, LINE
    background = blend(WHITE, CORRECT_COLOUR if correct else WRONG_COLOUR, 0.12 + 0.88 * count / class_total)
    return amount(count), background, text_colour(background)


def confusion_matrix(scores: ClassScores) -> dict[str, Any]:
    """The `predicted` classes' names, and `rows` of each actual class's name, cells, recall and precision.

    With too many classes for a matrix, there are no predicted classes and no cells.
    """
    names = list(map(shown, scores.classes)) if len(scores.classes) <= MAX_CLASSES_IN_MATRIX else []
    rows = []
    for actual, (label, counts) in enumerate(zip(scores.classes, scores.confusion, strict=True)):
        cells = [_cell(counts[predicted], sum(counts), correct=predicted == actual) for predicted in range(len(names))]
        rows.append(
            (shown(label), cells, percent_or_dash(scores.recall[label]), percent_or_dash(scores.precision[label]))
        )
    return {"predicted": names, "rows": rows}
