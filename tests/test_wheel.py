import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_that_surefoot_reads_at_run_time(tmp_path):
    # By way of the source distribution, as a release is built.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    source = ROOT / "src"
    needed = {
        path.relative_to(source).as_posix()
        for path in (source / "surefoot").rglob("*.*")
        if "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert {"surefoot/page/js/probe.js", "surefoot/page/bundles/toolkit.js"} <= set(needed)
    assert {"surefoot/demo/flow.yaml", "surefoot/demo/templates/layout.html", "surefoot/py.typed"} <= needed
    assert needed - packed == set()
    assert any(name.endswith("licenses/LICENSE") for name in packed)
