"""Write a scene in Graphviz's DOT language, for users who want to lay it out or restyle it themselves."""

from collections.abc import Iterable
from html import escape

from penjing.views.picture import heading
from penjing.views.picture.colours import INK, LINE, MUTED, TRACK, WHITE, blend, line_colour, text_colour
from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.legend import MISSING_MARK, LegendEntry
from penjing.views.picture.node_box import NodeBox
from penjing.views.picture.scene import Scene

BAR_WIDTH, LEGEND_ENTRIES_PER_ROW = 80, 5


def _text(lines: Iterable[str]) -> str:
    # Graphviz expands escapes such as \N even in an HTML label, and it refuses an empty element.
    return "<br/>".join(escape(line).replace("\\", "\\\\").replace("]", "&#93;") or " " for line in lines)


def _table(rows: str, padding: int) -> str:
    return f'<table border="0" cellspacing="0" cellpadding="{padding}">{rows}</table>'


def _stacked(cells: Iterable[str], padding: int) -> str:
    """A table of one column."""
    return _table("".join(f"<tr><td>{cell}</td></tr>" for cell in cells), padding)


def _bar(box: NodeBox) -> str:
    segments = [(0, box.bar[0].start, TRACK), *box.bar, (box.bar[-1].end, 1, TRACK)]
    widths = [(round(end * BAR_WIDTH) - round(start * BAR_WIDTH), colour) for start, end, colour in segments]
    cells = (f'<td width="{width}" height="6" bgcolor="{colour}"></td>' for width, colour in widths if width)
    return _table(f"<tr>{''.join(cells)}</tr>", padding=0)


def _headline(text: str, colour: str) -> str:
    cell = f'<td bgcolor="{colour}"><font color="{text_colour(colour)}"><b>{_text([text])}</b></font></td>'
    return _table(f"<tr>{cell}</tr>", padding=3)


def _node_attributes(node: DrawnNode) -> str:
    box = node.box
    cells = [f"<b>{_text(box.title)}</b>"] if box.title else []
    if box.headline:
        cells.append(_headline(box.headline, TRACK if node.dimmed else box.colour))
    if box.bar:
        cells.append(_bar(box))
    cells.append(f'<font point-size="11" color="{LINE if node.dimmed else MUTED}">{_text(box.notes)}</font>')
    attributes = [f"label=<{_stacked(cells, padding=2)}>"]
    if node.dimmed:
        attributes += [f'color="{TRACK}"', f'fontcolor="{LINE}"']
    elif box.shows_prediction:
        attributes += [f'color="{line_colour(box.colour)}"', f'fillcolor="{blend(WHITE, box.colour, 0.12)}"']
    else:
        attributes += [f'color="{LINE}"', f'fillcolor="{WHITE}"']
    if box.kind == "folded":
        attributes.append("peripheries=2")
    return ", ".join(attributes)


def _edge_attributes(node: DrawnNode) -> str:
    text = _text(node.label.lines)
    if node.label.takes_missing:
        text += f" ({MISSING_MARK})"
    attributes = [
        f"label=<{_stacked([text], padding=4)}>",
        f'color="{node.branch_colour}"',
        f"penwidth={node.branch_width / 2:.2f}",
    ]
    if node.dimmed:
        attributes.append(f'fontcolor="{LINE}"')
    if not node.share:
        attributes.append("style=dashed")
    return ", ".join(attributes)


def _legend_entry(entry: LegendEntry) -> str:
    swatches = "".join(f'<font color="{colour}">■</font>' for colour in entry.swatches)
    mark = f"({MISSING_MARK})" if entry.has_missing_mark else ""
    return f"{swatches}{mark} {_text([entry.text])}"


def _caption(scene: Scene) -> str:
    """The heading and the legend, which together are the graph's label."""
    entries = scene.drawing.colour_legend()
    rows = [entries[start : start + LEGEND_ENTRIES_PER_ROW] for start in range(0, len(entries), LEGEND_ENTRIES_PER_ROW)]
    rows.append(scene.branch_legend)
    lines = [
        f'<font point-size="20"><b>{_text(heading.title_lines(scene.drawing))}</b></font>',
        _text([heading.subtitle(scene), *heading.notes(scene.drawing.tree)]),
        *("    ".join(map(_legend_entry, row)) for row in rows if row),
    ]
    return _stacked(lines, padding=3)


def dot_of(scene: Scene) -> str:
    """The picture as DOT source."""
    font = f'fontname="Helvetica", fontcolor="{INK}"'
    lines = [
        f"graph [rankdir={'TB' if scene.layout.top_down else 'LR'}, ordering=out, pad=0.3, {font}, fontsize=12];",
        f"graph [labelloc=t, label=<{_caption(scene)}>];",
        f'node [shape=box, style="rounded,filled", fillcolor="{WHITE}", margin=0.06, {font}];',
        f"edge [arrowhead=none, {font}, fontsize=12];",
    ]
    for position, node in enumerate(scene.nodes):
        lines.append(f"n{position} [{_node_attributes(node)}];")
        if node.depth:
            lines.append(f"n{node.parent} -> n{position} [{_edge_attributes(node)}];")
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
