"""A wheel, installed outside the checkout in an environment of its own.

Its module links the library that is built already. Compiling that again would take minutes.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support import ROOT, run_python

BUILD = Path(os.environ.get("RINGLET_BUILD_DIR", ROOT / "build" / "release"))
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command: object) -> None:
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(list(map(str, command)), check=True, env=CLEAN | tools)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder, work = tmp_path_factory.mktemp("wheel"), BUILD / "wheel"
    run("cmake", "--install", BUILD, "--prefix", work / "library")
    settings = [
        "-Ccmake.source-dir=python",
        f"-Ccmake.define.CMAKE_PREFIX_PATH={work / 'library'}",
        f"-Cbuild-dir={work / 'module'}",
    ]
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, *settings, ROOT)
    (built,) = folder.glob("ringlet-*.whl")
    return built


@pytest.fixture(scope="module")
def python(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    interpreter = folder / "bin" / "python"
    run(
        sys.executable, "-m", "pip", "--python", interpreter, "install", "-q", "--no-compile", wheel
    )
    return interpreter


def test_it_is_small_and_needs_only_numpy(wheel: Path, python: Path) -> None:
    assert wheel.stat().st_size < 15_000_000
    (packages,) = python.parents[1].glob("lib/*/site-packages")
    installed = {info.name.split("-")[0] for info in packages.glob("*.dist-info")}
    assert installed == {"ringlet", "numpy"}
    assert (packages / "ringlet" / "py.typed").exists()
    assert (packages / "ringlet" / "_core.pyi").exists()


def test_it_runs_the_readme_with_its_own_libraries(python: Path, tmp_path: Path) -> None:
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    checks = """
import sys
assert np.allclose(spectrum, np.fft.rfft2(image.astype(float)), atol=0.1)
assert np.isclose(smooth[4, 4], image[:9, :9].mean())
assert np.allclose(found.shift, (3, -5), atol=0.02) and found.reliable
assert np.array_equal(darkest, np.argsort(image, None, "stable")[:10])
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "hwy" in line}
assert all(path.startswith(sys.prefix) for path in [ringlet.__file__, *loaded]), loaded
"""
    run_python(example + checks, python, cwd=tmp_path, env=CLEAN)


def test_the_sdist_holds_what_a_build_reads(tmp_path: Path) -> None:
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "-o", tmp_path, ROOT)
    run("tar", "-xf", *tmp_path.glob("*.tar.gz"), "-C", tmp_path, "--strip-components=1")
    for folder in ("cmake", "include", "src", "python"):
        for source in (ROOT / folder).rglob("*.*"):
            assert source.suffix == ".pyc" or (tmp_path / source.relative_to(ROOT)).exists()
    assert not (tmp_path / "build").exists()
