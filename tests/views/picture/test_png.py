import io

import pytest
import resvg_py
from drawn import Picture, hard_case
from PIL import Image

import penjing


@pytest.mark.outside
def test_chinese_is_drawn_and_not_boxed():
    # Empty boxes would make these two the same picture.
    tree, case = hard_case("cjk-glyphs")
    other = penjing.fit({"身長": case["X"]["年齢"]}, case["y"], algorithm="cart")
    try:
        first, second = (Image.open(io.BytesIO(drawn.to_png())) for drawn in (tree, other))
    except penjing.DataWarning:
        pytest.skip("no CJK font is installed")
    assert first.size == second.size == tuple(2 * length for length in Picture(tree.to_svg()).size)
    assert first.tobytes() != second.tobytes()


def test_a_png_with_no_font_says_so(monkeypatch):
    render = resvg_py.svg_to_bytes
    monkeypatch.setattr(resvg_py, "svg_to_bytes", lambda **given: render(**given, skip_system_fonts=True))
    with pytest.warns(penjing.DataWarning, match="Install Noto Sans CJK"):
        hard_case("cjk-glyphs")[0].to_png()
