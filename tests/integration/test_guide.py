import matplotlib
from helpers import ROOT, blocks
from matplotlib import pyplot

GUIDE = ROOT / "docs" / "guide.md"


def test_the_guide_prints_and_draws_what_it_shows(tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(GUIDE, "python")), names)
    pyplot.close("all")
    printed = capsys.readouterr().out
    assert [shown in printed for shown in blocks(GUIDE, "text")] == [True] * 3
    assert (GUIDE.parent / "images" / "concrete.svg").read_text(encoding="utf-8") == names["tree"].to_svg()
