"""Run the Python in each page of the manual, and keep the pictures that it writes and the page shows.

`make pages` runs this. The screenshots of the workbench and the report are not made here.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def code_of(page: Path) -> str:
    """The page's Python blocks, as one program."""
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def pictures_of(page: Path) -> list[Path]:
    """The pictures that a page shows, and whose names are in its Python."""
    shown = re.findall(r"!\[[^]]*\]\(([^)]+)\)", page.read_text(encoding="utf-8"))
    return [page.parent / link for link in shown if f'"{Path(link).name}"' in code_of(page)]


def main() -> None:
    """Renew every page's pictures."""
    for page in filter(pictures_of, sorted(DOCS.rglob("*.md"))):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, "-c", code_of(page)], cwd=folder, stdout=subprocess.DEVNULL, check=True)
            for picture in pictures_of(page):
                shutil.copy(Path(folder) / picture.name, picture)


if __name__ == "__main__":
    main()
