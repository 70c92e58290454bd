"""Set up what is needed in .venv, then run the demo or the checks. Needs only Python.

python3 dev.py demo
python3 dev.py test [tox arguments]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def prepare(name: str, requirement: str) -> str:
    """Make a virtual environment that has the requirement, and return its Python."""
    folder = ROOT / ".venv" / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        print(f"Setting up {folder.relative_to(ROOT)} ...", file=sys.stderr)
        venv.create(folder, with_pip=True, clear=True)
    if subprocess.call([python, "-m", "pip", "install", "--quiet", requirement]):
        sys.exit(f"pip could not install {requirement}")
    return str(python)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("scrapy-charset needs Python 3.10 or newer")
    if arguments == ["demo"]:
        return subprocess.call([prepare("demo", str(ROOT)), ROOT / "example_project/demo.py"])
    if arguments[:1] == ["test"]:
        return subprocess.call(
            [prepare("tox", "tox-uv>=1.20"), "-m", "tox", *arguments[1:]], cwd=ROOT
        )
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
