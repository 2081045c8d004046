"""Put a benchmark's figures in the manual."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- make bench -->"


def rewrite(page: str, text: str) -> None:
    """Replace what stands between the two marks in a page of docs/."""
    before, _, after = (DOCS / page).read_text(encoding="utf-8").split(MARK)
    (DOCS / page).write_text(MARK.join([before, f"\n{text}\n", after]), encoding="utf-8")
