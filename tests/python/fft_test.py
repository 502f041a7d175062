"""ringlet.fft beside scipy.fft."""

import inspect
import pickle
import tracemalloc
from typing import Any

import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

import ringlet
from ringlet import fft
from strategies import REAL_TYPES, TYPES, arrays, shapes
from support import ONE_AXIS, TRANSFORMS, assert_close, noise


def outcome(function: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return error


def compare(name: str, x: Any, *args: Any, **kwargs: Any) -> None:
    """Twice, since the cache serves the second call."""
    expected = outcome(getattr(scipy.fft, name), x, *args, **kwargs)
    before = np.array(x)
    for _ in range(2):
        if isinstance(expected, Exception):
            with pytest.raises(type(expected)):
                getattr(fft, name)(x, *args, **kwargs)
        elif expected is x:
            assert getattr(fft, name)(x, *args, **kwargs) is x
        else:
            scale = float(np.abs(before.astype(complex)).max(initial=0))
            assert_close(getattr(fft, name)(x, *args, **kwargs), expected, scale=scale)
    assert np.array_equal(x, before)


@given(st.data())
def test_transforms_agree_with_scipy(data: st.DataObject) -> None:
    name = data.draw(st.sampled_from(TRANSFORMS))
    x = data.draw(arrays(data.draw(shapes(least=0)), TYPES))
    options: dict[str, Any] = {"norm": data.draw(st.sampled_from([None, "ortho", "forward"]))}
    axis, length = st.integers(-x.ndim, x.ndim - 1), st.integers(1, 40)
    if name in ONE_AXIS:
        options |= {"axis": data.draw(axis), "n": data.draw(st.none() | length)}
    else:
        axes = data.draw(st.lists(axis, min_size=1, unique_by=lambda a: a % x.ndim))
        lengths = st.lists(length | st.just(-1), min_size=len(axes), max_size=len(axes))
        options |= {
            "s": data.draw(st.none() | lengths),
            "axes": data.draw(st.none() | st.just(axes)),
        }
    if "fft" not in name:
        options["type"] = data.draw(st.integers(1, 4))
        if x.dtype.kind != "c":  # For which SciPy ignores it.
            options["orthogonalize"] = data.draw(st.none() | st.booleans())
    compare(name, x, **options)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_odd_arguments_are_treated_as_in_scipy(name: str) -> None:
    x = noise((4, 6))
    cases: list[dict[str, Any]] = [
        {"norm": "both"},
        {"norm": "\ud800"},
        {"workers": 0},
        {"workers": -999},
    ]
    cases += [{"workers": -1}, {"workers": 2}, {"overwrite_x": False}]
    cases += [{"plan": "a plan"}] if "fft" in name else [{"type": 0}, {"type": 5}, {"type": None}]
    if name in ONE_AXIS:
        cases += [{"axis": 2}, {"axis": -3}, {"axis": 1.0}, {"axis": np.int8(0)}, {"n": -4}]
        cases += [{"n": 4.0}, {"n": np.int64(9)}]
    else:
        cases += [{"axes": (0, 0)}, {"axes": (0, 2)}, {"axes": 1}, {"axes": ()}, {"axes": [1.5]}]
        cases += [{"s": (0, 3)}, {"s": (3, 3, 3)}, {"s": (3,), "axes": (0, 1)}, {"s": (2.0, 2)}]
        cases += [{"s": np.array([5, 3]), "axes": range(2)}, {"axes": {0, 1}}]
        cases += [{"s": {"rows": 5, "columns": 3}.values()}]
    for case in cases:
        compare(name, x, **case)
    for other in (x.tolist(), x + 1j, x.astype(object), x.view(np.recarray), [[], []]):
        compare(name, other)


def test_degenerate_lengths() -> None:
    assert fft.rfft(np.zeros((0, 2, 16))).shape == (0, 2, 9)
    assert fft.dct([3.0]).tolist() == [6]
    compare("dct", [3.0], 1)
    compare("fft", np.float64(3))
    compare("fft", np.zeros(0), 4)
    assert isinstance(fft.fftn([1.0, 2.0], axes=()), np.ndarray)
    for name in ONE_AXIS:
        with pytest.raises(ValueError, match="invalid number of data points"):
            getattr(fft, name)(np.ones(4), n=0)


def test_long_double_is_refused_by_name() -> None:
    with pytest.raises(TypeError, match="long double.*float64"):
        fft.fft(np.ones(4, np.longdouble))


def test_awkward_memory() -> None:
    packed = np.zeros(33, [("flag", "u1"), ("value", "c8")])
    packed["value"] = noise(33, "c8")
    paired = np.zeros(33, [("weight", "f8"), ("value", "c16")])
    paired["value"] = noise(33, "c16")
    repeated = np.broadcast_to(noise(8), (5, 8))
    frames = np.lib.stride_tricks.sliding_window_view(noise(64), 16)
    for x in (packed["value"], paired["value"], repeated, frames):
        for _ in range(2):
            assert_close(fft.fftn(x), scipy.fft.fftn(x.copy()))


@pytest.mark.parametrize("dtype", ["complex64", "float32", "float16", "uint8"])
def test_a_strided_input_is_not_copied(dtype: str) -> None:
    x = noise((512, 512), dtype)[::-2].T
    out = fft.fft(x)
    tracemalloc.start()
    fft.fft(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size // 2


@pytest.mark.parametrize("name", TRANSFORMS)
def test_out(name: str) -> None:
    function = getattr(fft, name)
    x = noise((6, 10), "f4")
    expected = function(x)
    rows, columns = expected.shape
    strided = np.zeros((columns, 2 * rows), expected.dtype).T
    for out in (np.empty_like(expected), strided[::-2], np.empty(expected.shape, "c16")):
        for _ in range(2):
            out[...] = 0
            assert function(x, out=out) is out
            assert_close(out.astype("c8"), expected.astype("c8"))
    assert not strided[::2].any()


@pytest.mark.parametrize("name", ["fft", "ifftn", "dct", "idstn"])
def test_out_may_overlap_the_input(name: str) -> None:
    function = getattr(fft, name)
    views = [np.s_[:8], np.s_[:8], np.s_[1:9], np.s_[7::-1], np.s_[8:], np.s_[:8]]
    for view in views:  # The same layouts, which the cache must still tell apart.
        memory = noise((16, 12), "c16")
        expected = function(memory[:8])
        assert_close(function(memory[:8], out=memory[view]), expected)


def test_a_bad_out_is_refused_and_left_alone() -> None:
    x = noise(8)
    frozen = np.zeros(8, complex)
    fft.fft(x, out=frozen.copy())
    frozen.flags.writeable = False
    for out, error in (
        (frozen, ValueError),
        (np.zeros(9, complex), ValueError),
        (x * 0, TypeError),
    ):
        with pytest.raises(error, match="out"):
            fft.fft(x, out=out)
        assert not out.any()
    with pytest.raises(TypeError, match="out"):
        fft.fft(x, out=[0j] * 8)


def test_every_name_and_signature_of_scipy() -> None:
    dispatch = {"set_backend", "skip_backend", "set_global_backend", "register_backend"}
    assert set(fft.__all__) == set(scipy.fft.__all__) - dispatch
    for name in fft.__all__:
        function = getattr(fft, name)
        theirs = inspect.signature(getattr(scipy.fft, name)).parameters.values()
        ours = list(inspect.signature(function).parameters.values())
        assert [(p.name, p.default) for p in ours[: len(theirs)]] == [
            (p.name, p.default) for p in theirs
        ]
        assert pickle.loads(pickle.dumps(function)) is function
        assert function.__doc__
    assert all(getattr(ringlet, name).__doc__ for name in ringlet.__all__)


@given(st.integers(-1, 3000) | st.integers(0, 10**12), st.booleans())
def test_fast_lengths(target: int, real: bool) -> None:
    for name in ("next_fast_len", "prev_fast_len"):
        ours, theirs = (outcome(getattr(module, name), target, real) for module in (fft, scipy.fft))
        assert ours == theirs or type(ours) is type(theirs) is ValueError


def test_frequencies_and_shifts() -> None:
    assert fft.fftfreq(5, 0.1).tolist() == [0, 2, 4, -4, -2]
    assert fft.rfftfreq(4, 0.5, xp=np).tolist() == [0, 0.5, 1]
    assert fft.fftshift([[0, 1, 2], [3, 4, 5]], 1).tolist() == [[2, 0, 1], [5, 3, 4]]
    assert fft.ifftshift([[0, 1, 2], [3, 4, 5]]).tolist() == [[4, 5, 3], [1, 2, 0]]


def test_workers() -> None:
    x = noise((64, 4096))
    with fft.set_workers(3):
        assert fft.get_workers() == 3
        assert_close(fft.fft(x), scipy.fft.fft(x))
    assert fft.get_workers() == 1
    with pytest.raises(ValueError, match="workers"):
        fft.fft(x, workers=2, device=ringlet.Device("cpu", threads=1))


@given(st.data())
def test_hankel_transforms_agree_with_scipy(data: st.DataObject) -> None:
    x = data.draw(arrays(data.draw(shapes()), REAL_TYPES))
    dln, mu = data.draw(st.sampled_from([-0.3, 0.1, 1.5])), data.draw(st.integers(-9, 30)) / 2 + 0.1
    bias, offset = data.draw(st.sampled_from([0, 0.2, -0.4])), data.draw(st.integers(-3, 3)) / 2
    assert fft.fhtoffset(dln, mu, offset, bias) == pytest.approx(
        scipy.fft.fhtoffset(dln, mu, offset, bias), abs=1e-12
    )
    for name in ("fht", "ifht"):
        actual, expected = (getattr(m, name)(x, dln, mu, offset, bias) for m in (fft, scipy.fft))
        assert actual.dtype == expected.dtype
        # The logarithms of the gamma functions reach hundreds, and lose as many roundings.
        tolerance = 1e-5 if actual.dtype == np.float32 else 1e-10
        assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)


@pytest.mark.filterwarnings("ignore:singular")
@pytest.mark.parametrize(("mu", "bias"), [(-4, 1), (-5, 2), (-2.5, 0.5), (-3.5, 0.5)])
def test_hankel_transforms_at_poles(mu: float, bias: float) -> None:
    x = noise(16)
    for name in ("fht", "ifht"):
        actual, expected = (getattr(m, name)(x, 0.2, mu, bias=bias) for m in (fft, scipy.fft))
        if np.isfinite(expected).all():
            np.testing.assert_allclose(actual, expected, rtol=1e-10)
        assert np.isfinite(actual).all()
