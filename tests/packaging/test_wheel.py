"""What a wheel holds. scripts/try-install builds the web client too, and runs the result."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ["alembic", *(path.parent.name for path in ROOT.glob("*/__init__.py"))]


@pytest.fixture
def source(tmp_path):
    for name in FOLDERS:
        shutil.copytree(
            ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "static", ".*")
        )
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def build(source, **options):
    code = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    return subprocess.run([sys.executable, "-c", code], cwd=source, capture_output=True, text=True, **options)


def test_the_wheel_holds_every_source_file_and_nothing_else(source):
    (source / "server/static/assets").mkdir(parents=True)
    for name in ("index.html", "assets/index.js"):
        (source / "server/static" / name).touch()
    files = {
        path.relative_to(source) for name in FOLDERS for path in (source / name).rglob("*") if path.is_file()
    }

    built = build(source)

    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(*source.glob("dist/*.whl")) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {
            f"chartside/{path}" for path in files
        }
        assert any(name.endswith("licenses/LICENSE") for name in wheel.namelist())


def test_a_build_without_node_says_so(source):
    (source / "web").mkdir()
    built = build(source, env={"PATH": str(source)})
    assert (built.returncode, "needs Node.js" in built.stderr) == (1, True)
