import subprocess

import pytest
from drawn import HOSTILE, Picture, hard_case, hostile_tree, needs


def by_graphviz(tree):
    done = subprocess.run(["dot", "-Tsvg"], input=tree.to_dot().encode(), capture_output=True, check=True)
    assert not done.stderr
    root = Picture(done.stdout.replace(b'pt"', b'"'))
    return "".join(root.texts).replace(" ", "").replace("\xa0", "")


@pytest.mark.outside
@needs("dot")
def test_graphviz_draws_hostile_names_as_text():
    for text, seen in HOSTILE.items():
        assert by_graphviz(hostile_tree(text)).count(seen.replace(" ", "")) >= 4
    for name in ("dot-html-chars", "dot-quotes", "cjk-glyphs"):
        tree, case = hard_case(name)
        drawn = by_graphviz(tree)
        assert all(text.replace(" ", "") in drawn for text in [*case["X"], *case["y"]])
