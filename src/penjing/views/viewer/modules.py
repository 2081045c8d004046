"""Read a page's ES modules, and join them for a host that takes a single script. There is no other build step.

So that they can be joined, modules keep to three rules. An import has one line, and renames nothing. `export` comes
only before a declaration. No two modules of a page declare the same name at their top level.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from penjing.messages import current_language
from penjing.views.viewer.translations import catalogue_module

VIEWER_STYLE = Path(__file__).with_name("page") / "viewer.css"
_CATALOGUE = VIEWER_STYLE.with_name("catalogue.js").resolve()
_IMPORT = re.compile(r'^import (?:\{[^}]*\} from )?"([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


def modules_of(entry: Path) -> dict[Path, str]:
    """The text of a module and of all that it needs, each after those that it imports, in the current language."""
    texts: dict[Path, str] = {}
    imports: dict[Path, list[Path]] = {}
    waiting = [entry.resolve()]
    for path in waiting:
        if path not in texts:
            texts[path] = path.read_text(encoding="utf-8")
            imports[path] = [(path.parent / name).resolve() for name in _IMPORT.findall(texts[path])]
            waiting += imports[path]
    if current_language() != "en":
        texts[_CATALOGUE] = catalogue_module(texts.values())
    return {path: texts[path] for path in TopologicalSorter(imports).static_order()}


def joined_modules(entry: Path) -> str:
    """One script that does what a module and its imports do. Only a default export is still exported."""
    return "\n".join(_EXPORT.sub("", _IMPORT.sub("", text)) for text in modules_of(entry).values())
