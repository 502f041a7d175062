"""Pipes, and what a failure or an interrupt leaves behind."""

import gzip
import os
import pty
import resource
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from program import PROGRAM, ROOT, fail, noise, npy, succeed

JOBS = [
    "fft IN OUT",
    "dct IN OUT",
    "dst IN OUT --format csv",
    "convolve IN in.npy OUT",
    "correlate in.npy IN OUT",
    "spectrogram IN OUT --window 8 --step 1",
    "spectrogram IN OUT --window 8 --format png",
    "sort IN OUT",
    "sort in.npy other.npy --values IN --values-out OUT",
]


@pytest.fixture(autouse=True)
def files(own_folder: None) -> None:
    np.save("in.npy", noise((8, 300), float))
    for name in "out", "other.npy":
        Path(name).write_text("precious")


def assert_untouched() -> None:
    assert sorted(os.listdir()) == ["in.npy", "other.npy", "out"]
    assert Path("out").read_text() == Path("other.npy").read_text() == "precious"


@pytest.mark.parametrize("job", JOBS)
def test_pipes_give_what_files_do(job: str) -> None:
    succeed(job.replace("IN", "in.npy").replace("OUT", "out"))
    piped = succeed(job.replace("IN", "-").replace("OUT", "-"), Path("in.npy").read_bytes())
    assert piped == Path("out").read_bytes()


def test_a_plot_may_be_drawn_over_a_piped_picture() -> None:
    pair = ROOT / "data/pair"
    job = f"register - {shlex.quote(str(pair / 'moved.png'))} --window 64 --plot"
    succeed(f"{job} out", (pair / "reference.png").read_bytes())
    assert Path("out").read_bytes().startswith(b"\x89PNG")
    assert "--plot needs a file" in fail(f"{job} -", status=2)


def test_a_pipe_serves_only_once() -> None:
    assert "only one input" in fail("convolve - - out", npy([1]), status=2)
    assert "one file" in fail("sort in.npy - --values in.npy --values-out /dev/stdout")
    assert "it is empty" in fail("fft - out")


def test_redirections_are_used_from_where_they_stand() -> None:
    Path("in.csv").write_text("9\n3\n1\n")
    with open("in.csv", "rb", buffering=0) as source, open("out", "ab") as target:
        source.read(2)
        subprocess.run(
            [PROGRAM, *"sort - /dev/stdout --format csv".split()], stdin=source, stdout=target
        )
    assert Path("out").read_text() == "precious1\n3\n"


def test_a_terminal_gets_no_binary_file() -> None:
    ends = pty.openpty()
    finished = subprocess.run(
        [PROGRAM, "fft", "in.npy", "-"], stdout=ends[1], stderr=subprocess.PIPE
    )
    for end in ends:
        os.close(end)
    assert finished.returncode == 2
    assert b"--format csv" in finished.stderr


@pytest.mark.parametrize("job", [*JOBS, "register IN IN --window 8 --plot OUT"])
def test_a_write_that_fails_leaves_the_old_files(job: str) -> None:
    finished = subprocess.run(
        [PROGRAM, *job.replace("IN", "in.npy").replace("OUT", "out").split()],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert finished.returncode == 1
    assert b"Make room" in finished.stderr
    assert_untouched()


def has_nameless_files() -> bool:
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE", "SIGKILL"])
def test_an_interrupt_leaves_the_old_file_and_no_litter(name: str) -> None:
    number = getattr(signal, name)
    np.save("in.npy", noise((100000,), float))
    # Once values appear, the keys' draft is written, and the program waits on the full pipe.
    with subprocess.Popen(
        [PROGRAM, *"sort in.npy out --values in.npy --values-out -".split()],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: None if name == "SIGKILL" else signal.signal(number, signal.SIG_DFL),
    ) as job:
        assert job.stdout is not None and job.stdout.read(1)
        if name == "SIGPIPE":
            job.stdout.close()
        else:
            job.send_signal(number)
        assert job.wait(60) == -number
    if name == "SIGKILL" and not has_nameless_files():
        os.remove(f".ringlet-{job.pid}-0")
    assert_untouched()


def test_a_link_to_a_missing_file_survives() -> None:
    os.mkdir("folder")
    os.symlink("result.npy", "folder/link.npy")
    succeed("sort in.npy folder/link.npy")
    assert os.path.islink("folder/link.npy")
    assert np.load("folder/result.npy").shape == (8, 300)


def test_the_manuals_example_runs() -> None:
    example = (ROOT / "docs/files.md").read_text().split("```")[1].removeprefix("sh")
    for name in "scan.tif", "photo.jpg":
        Image.fromarray(noise((64, 64), np.uint8)).save(name)
    Path("readings.csv").write_text("left,right\n1,2\n3,4\n")
    Path("keys.npy.gz").write_bytes(gzip.compress(npy([20, 10])))
    path = os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]
    printed = subprocess.check_output(["sh", "-ec", example], env=os.environ | {"PATH": path})
    assert printed.endswith(b"true\n10\n20\n")
    assert Path("spectrum.csv").read_text() == "4.0+0.0j,6.0+0.0j\n-2.0+0.0j,-2.0+0.0j\n"


def test_an_open_log_is_added_to() -> None:
    Path("log").write_bytes(b"before\n")
    with open("log", "ab") as log:
        for name in "/dev/stderr", f"/dev/fd/{log.fileno()}":
            words = [PROGRAM, "sort", "-", name, "--format", "csv"]
            subprocess.run(words, input=b"2 1", stderr=log, pass_fds=[log.fileno()], check=True)
    assert Path("log").read_bytes() == b"before\n1\n2\n1\n2\n"


def test_a_descriptor_must_be_open_and_no_other_output() -> None:
    np.save("in.npy", [2, 1])
    assert "/dev/fd/3" in fail("sort in.npy out.npy --values in.npy --values-out /dev/fd/3")
    with open("out.npy", "wb") as out:
        words = [PROGRAM, *"sort in.npy - --values in.npy --values-out out.npy".split()]
        assert b"one file" in subprocess.run(words, stdout=out, stderr=subprocess.PIPE).stderr
