"""Print pip constraints that hold every dependency at the lower bound that pyproject.toml gives it.

`make test-lowest` installs with them. A package with no bound gets at most its version in constraints.txt, so that
a new release cannot change the result, while pip may still go back to one that suits the old dependencies.
"""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Users install every extra but these.
DEVELOPMENT_EXTRAS = ("test", "docs", "wheel", "dev")
BOUNDED = re.compile(r"(?P<name>[\w.-]+)(\[.*\])?>=(?P<version>[\w.]+)")


def lowest_pins(project: dict) -> list[str]:
    """A pin for each dependency that users install. One with no lower bound is an error, since it cannot be tested."""
    extras = [names for extra, names in project["optional-dependencies"].items() if extra not in DEVELOPMENT_EXTRAS]
    pins = []
    for requirement in (name for names in (project["dependencies"], *extras) for name in names):
        if bounded := BOUNDED.match(requirement):
            pins.append(f"{bounded['name']}=={bounded['version']}")
        elif not requirement.startswith(f"{project['name']}["):
            raise SystemExit(f"{requirement} has no lower bound in pyproject.toml. Write it as name>=version.")
    return pins


def main() -> None:
    """Print the pins, and then the ceilings."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    print(*lowest_pins(project), sep="\n")
    print((ROOT / "constraints.txt").read_text(encoding="utf-8").replace("==", "<="), end="")


if __name__ == "__main__":
    main()
