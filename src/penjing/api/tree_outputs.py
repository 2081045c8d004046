"""The methods of `DecisionTree` that write the tree out: as text, a picture, a report, a program or a file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from penjing.analysis.single_row import as_table
from penjing.api.fitted_tree import FittedTree, optional_rows
from penjing.export import formats
from penjing.options import StyleOptions, kinds
from penjing.options.choices import Direction, Language
from penjing.options.keywords import ExportKeywords, ReadingKeywords, StyleKeywords
from penjing.options.language import takes_lang
from penjing.tree import saving
from penjing.views.tree_text import tree_as_text


class TreeOutputs(FittedTree):
    """The `to_` methods, `export` and `save`. Modules that are slow to import are imported on first use."""

    # Text and pictures.

    @takes_lang
    def to_text(self, max_depth: int | None = None, details: bool = False, *, lang: Language | None = None) -> str:
        """The tree as `print` shows it. `details` adds ids, every level, and where missing and unseen values go.

        Without `details`, a list of more than 12 levels is shortened. Thresholds always have every digit. The text is
        exact, while `print` escapes any character that the terminal cannot show.
        """
        if max_depth is not None:
            max_depth = kinds.Whole().check("max_depth", max_depth)
        return tree_as_text(self._tree, max_depth=max_depth, details=details)

    def _scene(
        self,
        max_depth: int | None,
        direction: Direction,
        row: Any,
        style: Mapping[str, Any],
        *,
        merge: bool,
        details: bool,
    ) -> Any:
        from penjing.views.picture import scene

        values = None if row is None else self._default_encoder.values(as_table(row))
        return scene.build_scene(
            self._tree,
            max_depth=max_depth,
            direction=direction,
            row=values,
            merge=merge,
            details=details,
            style=StyleOptions.checked(style),
        )

    @takes_lang
    def to_svg(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
        lang: Language | None = None,
        **style: Unpack[StyleKeywords],
    ) -> str:
        """Draw the tree down to `max_depth`, or by default on a slide: whole up to 16 leaves, and else as much as fits.

        `direction` is 'down', 'right', or 'auto' for whichever fits better. `row` highlights one row's path. `merge`
        joins sibling leaves that agree. `details` adds ids, every level, and surrogates. `title` replaces the
        heading, `colors` lists colours such as '#d55e00', and `show` adds any of 'counts', 'impurity', 'gain' and
        'id' to each node.

        A split with more than ten branches shows its nine largest. Beyond twenty classes, the rarest are all grey.
        """
        from penjing.views.picture import svg

        return svg.svg_of(self._scene(max_depth, direction, row, style, merge=merge, details=details))

    @takes_lang
    def to_png(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
        lang: Language | None = None,
        **style: Unpack[StyleKeywords],
    ) -> bytes:
        """The picture of `to_svg` as a PNG image, at twice the size."""
        from penjing.views.picture import png

        return png.png_of(self.to_svg(max_depth, direction=direction, row=row, merge=merge, details=details, **style))

    @takes_lang
    def to_pdf(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
        lang: Language | None = None,
        **style: Unpack[StyleKeywords],
    ) -> bytes:
        """The picture of `to_svg` as a PDF of one page. It needs the `pdf` extra."""
        from penjing.views.picture import pdf

        return pdf.pdf_of(self.to_svg(max_depth, direction=direction, row=row, merge=merge, details=details, **style))

    @takes_lang
    def to_dot(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "down",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
        lang: Language | None = None,
        **style: Unpack[StyleKeywords],
    ) -> str:
        """The picture of `to_svg` as Graphviz source. Without `max_depth` it holds the whole tree."""
        from penjing.views.picture import dot

        depth = int(self._tree.depths[-1]) if max_depth is None else max_depth
        return dot.dot_of(self._scene(depth, direction, row, style, merge=merge, details=details))

    @takes_lang
    def to_html(
        self,
        table: Any = None,
        target: Any = None,
        *,
        sample_weight: Any = None,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
        title: str | None = None,
        colors: Any = None,
        lang: Language | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> str:
        """The report, a single page that works offline. `title` and `colors` are as in `to_svg`.

        With a table, as for `evaluate`, it also scores each leaf. If the table has no target, it shows the drift.
        `costs` price the cut-offs, as in `segments`. The confusion matrix is shown for up to 30 classes.
        """
        from penjing.views.report import html

        style = StyleOptions.checked({"title": title, "colors": colors})
        return html.report_of(
            self._tree, optional_rows(self._encoder(reading), table, target, sample_weight), style, self._costs(costs)
        )

    def _repr_svg_(self) -> str:
        return self.to_svg()

    # Exporting and saving.

    def export(self, path: str | os.PathLike[str], **options: Unpack[ExportKeywords]) -> None:
        """Write the format that the suffix names, such as .svg or .html. The options are those of its `to_` method.

        The file is written whole or not at all.
        """
        formats.export(self, path, options)

    def to_sql(
        self,
        table: str | Sequence[str] = "data",
        dialect: str = "duckdb",
        *,
        leaf: bool = False,
        proba: bool = False,
        bare: bool = False,
    ) -> str:
        """A SELECT of the table's columns and `prediction`; with `leaf` and `proba`, the leaf's id and probabilities.

        A tree with labels also gives `label`. `bare` gives only the prediction's expression. `dialect` is 'duckdb',
        'sqlite', 'postgres', 'mysql' (or 'mariadb'), 'clickhouse' or 'spark'. SQLGlot's others are untested, and warn.
        """
        from penjing.export import sql_query

        return sql_query.to_query(self._tree, table, dialect, leaf=leaf, proba=proba, bare=bare)

    def to_python(self) -> str:
        """The source of a module with no dependencies, whose `predict`, `predict_proba` and `apply` take a dict."""
        from penjing.export import python

        return python.to_python(self._tree)

    def to_onnx(self) -> bytes:
        """An ONNX model with one input per column, for `onnxruntime.InferenceSession`. It needs the `onnx` extra."""
        from penjing.export import onnx_model

        return onnx_model.to_onnx(self._tree)

    def to_pmml(self) -> str:
        """A PMML 4.4 TreeModel, with the outputs `prediction`, `leaf` and each class's probability."""
        from penjing.export import pmml

        return pmml.to_pmml(self._tree)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree as JSON, whole or not at all, for `penjing.load`. A pickle of the tree holds the same JSON."""
        saving.save(self._tree, path)
