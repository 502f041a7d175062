"""Plans, steps and devices."""

import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.fft

import ringlet
from ringlet import Layout, step
from support import assert_close, missing, noise, run_python, vulkan


@pytest.fixture(params=["cpu", "vulkan"])
def device(request: pytest.FixtureRequest) -> str:
    return "cpu" if request.param == "cpu" else vulkan()


def test_one_call_forms_reach_the_device(device: str) -> None:
    x, kernel = noise((32, 32), "f4")[::-1], noise(5, "f4")
    assert_close(ringlet.fft.ihfft(x, device=device), scipy.fft.ihfft(x))
    smooth = ringlet.convolve(x, kernel, axes=-1, device=device)
    assert_close(smooth, [np.convolve(row, kernel) for row in x])
    found = ringlet.register(x, np.roll(x, 2, 0), subpixel=False, device=device)
    assert found.shift.tolist() == [2, 0]
    assert np.array_equal(ringlet.sort(x, device=device), np.sort(x))


def test_devices_compare_and_pickle_by_their_settings(device: str) -> None:
    settings: dict[str, Any] = {"threads": 1} if device == "cpu" else {"memory_limit": 1 << 24}
    shared, own = ringlet.Device(device), ringlet.Device(device, **settings)
    assert shared == ringlet.Device(shared.info.id) and shared != own and shared != device
    assert len({shared, own, ringlet.Device(device, **settings)}) == 2
    for original in shared, own:
        again = pickle.loads(pickle.dumps(original))
        assert again == original
        assert ringlet.sort([2, 1], device=again).tolist() == [1, 2]


def test_opencl_runs_jobs() -> None:
    if not any(device.backend == "opencl" for device in ringlet.list_devices()):
        missing("an OpenCL driver")
    x = noise((3, 8), "f4")
    assert_close(ringlet.fft.rfft(x, device="opencl"), scipy.fft.rfft(x))
    assert np.array_equal(ringlet.sort(x, device="opencl"), np.sort(x))


def test_webgpu_runs_single_precision_and_refuses_double() -> None:
    if not any(device.backend == "webgpu" for device in ringlet.list_devices()):
        missing("wgpu-native")
    x = noise((3, 20), "f4")
    assert_close(ringlet.fft.rfft(x, device="webgpu"), scipy.fft.rfft(x))
    assert np.array_equal(ringlet.sort(x, device="webgpu"), np.sort(x))
    with pytest.raises(ringlet.UnsupportedError, match="webgpu:0 has no float64"):
        ringlet.fft.rfft(noise(8), device="webgpu")


def test_fused_steps(device: str) -> None:
    x, window, mask = noise((4, 32), "u1"), np.hanning(32), noise(17, "f4")
    plan = ringlet.plan_transform(
        "rfft",
        x,
        axes=-1,
        load=lambda value: window * (value - 50),
        store=lambda value: np.log10(1 + abs(value) ** 2) * step.array("mask", mask),
        dtype="float32",
        device=device,
    )
    expected = np.log10(1 + abs(np.fft.rfft(window * (x - 50.0))) ** 2)
    window[:] = 0  # The plan has its own copy.
    assert plan.inputs == {"input": ((4, 32), "uint8"), "mask": ((17,), "float32")}
    assert plan.device.info.backend == device and device in plan.explain()
    assert_close(plan(x, mask=mask), expected * mask, "f4")
    assert_close(plan(x, -mask), expected * -mask, "f4")


FORMULAS = [
    lambda v: (2 - v) / (3 + v * v) + 1 / (v + 9) - (-v) + (+v),
    lambda v: v**3 + (v + 9) ** -2 + (v + 9) ** 0.5 + (v + 9) ** 1.5 + 2**v + np.square(v),
    lambda v: np.sin(v) + np.cos(v) * np.exp(v) + np.log(v + 9) + np.sqrt(abs(v)) + np.floor(v),
    lambda v: np.where((v > 0) & ~(v >= 1) | (v < -1), np.maximum(v, 0.5), np.clip(v, -0.2, None)),
    lambda v: (v <= 0) * 1.0 + (v == v) * 2 + (np.floor(v) != 0) * 4 + np.minimum(0.1, v),
    lambda v: (v * 2j + 1).conj() * np.exp(1j * v) + (v * 1j).imag + np.real(v + 1j),
    lambda v: np.floor(v) ** (np.arange(40) % 4) + (v - 9) ** np.floor(v) + 2 ** (1j * v),
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_step_means_what_it_does_in_numpy(formula: Any) -> None:
    x = noise(40)
    assert_close(ringlet.plan_transform("fft", x, load=formula)(x), np.fft.fft(formula(x)))


def test_powers_of_minus_one_centre_a_spectrum(device: str) -> None:
    x = noise((6, 10), "f4")
    plan = ringlet.plan_transform(
        "fft", x, load=lambda v: v * (-1) ** (step.index(0) + step.index(1)), device=device
    )
    assert_close(plan(x), scipy.fft.fftshift(scipy.fft.fft2(x)))


def test_a_negative_base_has_no_fractional_power() -> None:
    x = np.array([0.5])
    assert np.isnan(ringlet.plan_transform("dct", x, load=lambda v: (-2) ** v)(x))


def test_a_bad_step_says_what_to_do() -> None:
    steps = {
        "where": lambda v: v if v > 0 else 0,
        "numpy.tan": np.tan,
        "None": lambda v: None,
        "function": 3,
    }
    for message, bad in steps.items():
        with pytest.raises(TypeError, match=message):
            ringlet.plan_transform("fft", noise(4), load=bad)
    with pytest.raises(ZeroDivisionError):
        ringlet.plan_transform("fft", noise(4), store=lambda v: 1 // 0)


def test_convolution_plans() -> None:
    x, kernel = noise((3, 40)), noise(7)
    expected = np.array([np.convolve(row, kernel, "same") for row in x])
    assert_close(ringlet.plan_convolution(x, kernel, "same", -1)(x), expected)
    plan = ringlet.plan_convolution(x, Layout((7,), float), "same", -1, store=lambda v: -v)
    assert_close(plan(x, kernel), -expected)
    spectrum = np.fft.rfft(x) * (np.arange(21) < 5)
    low_pass = ringlet.plan_convolution(
        x, None, "circular", -1, spectrum=lambda v: step.where(step.index(-1) < 5, v, 0)
    )
    assert_close(low_pass(x), np.fft.irfft(spectrum))
    masked = ringlet.plan_convolution(x, np.arange(21) < 5, "circular", -1, kernel_form="spectrum")
    assert_close(masked(x), np.fft.irfft(spectrum))


def test_other_plans() -> None:
    x = noise((48, 64), "f4")
    power = ringlet.plan_stft("spectrogram", x, window_length=16)
    assert_close(power(x), ringlet.spectrogram(x, window_length=16))
    found = ringlet.plan_registration(x, x, subpixel=False)(x, np.roll(x, 3, 1))
    assert found.shift.tolist() == [0, 3]
    keys, order = ringlet.plan_sort("keys_and_indices", x, descending=True)(x)
    assert np.array_equal(order, np.argsort(-x)) and np.array_equal(keys, -np.sort(-x))
    assert np.array_equal(ringlet.plan_sort("pairs", x, x)(x, -x)[1], -np.sort(x))


def test_a_plan_checks_its_arrays() -> None:
    x = noise((6, 8), "c8")
    plan = ringlet.plan_transform("fft", Layout((6, 8), np.complex64))
    expected = scipy.fft.fftn(x)
    assert_close(plan(np.asfortranarray(x)), expected)
    for out in (np.empty_like(x), np.empty_like(x, order="F"), x):
        assert plan(x, out=out) is out
        assert_close(out, expected)
    with pytest.raises(ValueError, match="input has the shape"):
        plan(x.T)
    with pytest.raises(TypeError, match="input is complex128"):
        plan(x.astype(complex))
    with pytest.raises(TypeError, match="takes the arrays"):
        plan(x, x)
    with pytest.raises(ValueError, match="strides"):
        ringlet.plan_transform("fft", x[::-1])(x)
    with pytest.raises(ringlet.UnsupportedError, match="max_scratch_bytes"):
        ringlet.plan_stft("istft", noise((9, 50), "c8"), window_length=16, max_scratch_bytes=0)


def test_the_default_device(monkeypatch: pytest.MonkeyPatch) -> None:
    def chosen(length: int) -> str:
        return ringlet.plan_transform("fft", Layout((length, 64), "c8"), axes=1).device.info.id

    assert chosen(4) == "cpu"
    assert chosen(1 << 20) == ringlet.Device("auto").info.id
    monkeypatch.setenv("RINGLET_DEVICE", vulkan())
    assert chosen(4) == "vulkan:0"


def test_the_cache_tells_devices_apart(monkeypatch: pytest.MonkeyPatch) -> None:
    x = noise(16)
    narrow = ringlet.Device(vulkan(), profile="android-baseline")
    for device in (None, "cpu", ringlet.Device("cpu")):
        ringlet.fft.fft(x, device=device)
    with pytest.raises(ringlet.UnsupportedError, match="float64"):
        ringlet.fft.fft(x, device=narrow)
    with pytest.raises(ringlet.DeviceError, match="vulkan:99") as absent:
        ringlet.fft.fft(x, device="vulkan:99")
    assert absent.value.code == "device_unavailable"
    with pytest.raises(ValueError, match="workers"):
        ringlet.fft.fft(x, workers=2, device="vulkan")
    monkeypatch.setenv("RINGLET_DEVICE", "vulkan:99")
    with pytest.raises(ringlet.DeviceError, match="RINGLET_DEVICE.*vulkan:99") as absent:
        ringlet.fft.fft(x)
    assert absent.value.code == "device_unavailable"
    monkeypatch.setenv("RINGLET_DEVICE", "abacus")
    with pytest.raises(ValueError, match="RINGLET_DEVICE.*abacus"):
        ringlet.fft.fft(x)


def test_tuned_plans_travel_between_processes(tmp_path: Path) -> None:
    def in_new_process(folder: str, program: str) -> str:
        variables = {"RINGLET_DEVICE": vulkan(), "RINGLET_CACHE_DIR": str(tmp_path / folder)}
        start = "import pathlib, ringlet; saved = pathlib.Path('saved'); x = [1.0] * 16\n"
        return run_python(start + program, cwd=tmp_path, env=os.environ | variables)

    tune = "print(ringlet.plan_transform('fft', x, tune=0.5).explain())\n"
    assert "tuning:" in in_new_process("first", tune + "saved.write_bytes(ringlet.export_cache())")
    assert int(in_new_process("second", "print(ringlet.import_cache(saved.read_bytes()))")) > 0


def test_a_named_array_is_not_made_complex_with_the_input() -> None:
    bins, gate = noise((5,), "c16"), np.arange(8) > 3
    plan = ringlet.plan_transform("irfft", bins, store=lambda x: x * step.array("gate", gate))
    assert_close(plan(bins, gate=gate), np.fft.irfft(bins) * gate)


@pytest.mark.parametrize("bits", [1, np.uint8(3), np.arange(4)])
def test_a_step_takes_no_bits(bits: Any) -> None:
    with pytest.raises(TypeError, match="do not work on bits"):
        ringlet.plan_transform("fft", np.ones(4), load=lambda _: step.index(0) & bits)


def test_one_to_any_power_is_one() -> None:
    x = np.array([[np.inf], [2]])
    assert ringlet.plan_transform("fft", x, axes=1, load=lambda x: 1.0**x)(x).tolist() == [[1], [1]]


def test_masks_are_not_dropped_even_after_a_plain_call() -> None:
    plain = noise((16, 16), "f4")
    sort, register = ringlet.plan_sort("keys", plain), ringlet.plan_registration(plain, plain)
    for job in sort, lambda x: register(x, x), lambda x: ringlet.register(x, x):
        job(plain)
        with pytest.raises(TypeError, match="mask"):
            job(np.ma.masked_less(plain, 0))


def test_values_of_several_numbers_may_start_anywhere() -> None:
    keys, numbers = np.array([3, 1, 2, 0]), np.arange(9, dtype="i2")
    for values in numbers[:8].reshape(4, 2), numbers[1:].reshape(4, 2):
        np.testing.assert_array_equal(ringlet.sort_by_key(keys, values)[1], values[keys])
