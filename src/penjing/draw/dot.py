"""A scene in Graphviz's DOT language, for those who want to lay it out or restyle it themselves."""

from collections.abc import Iterable
from html import escape

from penjing.draw import legend
from penjing.draw.cards import Card
from penjing.draw.colours import INK, LINE, MUTED, TRACK, WHITE, mixed
from penjing.draw.geometry import Item
from penjing.draw.scene import Scene

BAR_WIDTH, KEYS_IN_A_ROW = 80, 5
_TABLE = '<table border="0" cellspacing="0" cellpadding="{}">{}</table>'


def _text(lines: Iterable[str]) -> str:
    # Graphviz reads \N and the like even in an HTML label, and refuses an element with nothing in it.
    return "<br/>".join(escape(line).replace("\\", "\\\\").replace("]", "&#93;") or " " for line in lines)


def _bar(card: Card) -> str:
    parts = [(0, card.bar[0][0], TRACK), *card.bar, (card.bar[-1][1], 1, TRACK)]
    widths = [(round(end * BAR_WIDTH) - round(start * BAR_WIDTH), colour) for start, end, colour in parts]
    cells = (f'<td width="{width}" height="6" bgcolor="{colour}"></td>' for width, colour in widths if width)
    return _TABLE.format(0, f"<tr>{''.join(cells)}</tr>")


def _node(card: Card, dimmed: bool) -> str:
    cells = [f"<b>{_text(card.title)}</b>", *([_bar(card)] if card.bar else [])]
    cells.append(f'<font point-size="11" color="{LINE if dimmed else MUTED}">{_text(card.notes)}</font>')
    label = _TABLE.format(2, "".join(f"<tr><td>{cell}</td></tr>" for cell in cells))
    fill, stroke = (mixed(WHITE, card.colour, 0.12), card.colour) if card.answers else (WHITE, LINE)
    looks = f'color="{TRACK}", fontcolor="{LINE}"' if dimmed else f'color="{stroke}", fillcolor="{fill}"'
    return f"label=<{label}>, {looks}" + ", peripheries=2" * (card.kind == "folded")


def _edge(item: Item) -> str:
    label = _text(item.tag.lines) + f" ({legend.MARK})" * item.tag.marked
    looks = f'color="{item.tint}", penwidth={item.thickness / 2:.2f}' + f', fontcolor="{LINE}"' * item.dimmed
    return f"label=<{_TABLE.format(4, f'<tr><td>{label}</td></tr>')}>, {looks}" + ", style=dashed" * (not item.share)


def _key(key: legend.Key) -> str:
    swatches = "".join(f'<font color="{colour}">■</font>' for colour in key.swatches)
    return f"{swatches}{f'({legend.MARK})' * key.marked} {_text([key.text])}"


def _caption(scene: Scene) -> str:
    keys = legend.colour_keys(scene.deck)
    rows = [keys[start : start + KEYS_IN_A_ROW] for start in range(0, len(keys), KEYS_IN_A_ROW)]
    lines = [
        f'<font point-size="20"><b>{_text([legend.title(scene.deck.tree)])}</b></font>',
        _text([legend.subtitle(scene)]),
        *("    ".join(map(_key, row)) for row in [*rows, legend.branch_keys(scene.forks)] if row),
    ]
    return _TABLE.format(3, "".join(f"<tr><td>{line}</td></tr>" for line in lines))


def dot_of(scene: Scene) -> str:
    """The picture as a graph."""
    font = f'fontname="Helvetica", fontcolor="{INK}"'
    lines = [
        f"graph [rankdir={'TB' if scene.layout.down else 'LR'}, ordering=out, pad=0.3, {font}, fontsize=12];",
        f"graph [labelloc=t, label=<{_caption(scene)}>];",
        f'node [shape=box, style="rounded,filled", fillcolor="{WHITE}", margin=0.06, {font}];',
        f"edge [arrowhead=none, {font}, fontsize=12];",
    ]
    for place, item in enumerate(scene.items):
        lines.append(f"n{place} [{_node(item.card, item.dimmed)}];")
        if item.depth:
            lines.append(f"n{item.parent} -> n{place} [{_edge(item)}];")
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
