"""Tables of numbers in text, read and written."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from scipy import signal

from program import assert_reads, fail, noise, npy, read, refusal, result, succeed

TABLE = np.array([[1.5, -2, 3e-7], [1234.25, 0.125, -6]])


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,3e-7\n1234.25,0.125,-6",
        "1.5, -2, 3E-07,\r\n+1234.25 , .125, -6.,\r\n\x1a",
        "1,5;-2;3,0E-07\r1234,25;0,125;-6\r",
        "1.5\t-2\t3e-7\n1234.25\t0.125\t-6\n",
        "\t1,5\t\t-2\t3e-7\n\t1 234,25\t\t0,125\t-6\n",
        "   1.5    -2\t3.0D-07\n1234.25 0.125 -6   \n",
        "1,5 -2 3e-7\n1234,25 0,125 -6\n",
        '"1,5","-2","3e-7"\n"1.234,25","0,125","-6"\n',
        '1.5,-2,3e-7\n"1,234.25",0.125,-6\n',
        "1,5;\u22122;3e-7\u00a0\n1\u202f234,25;0,125;\u22126\n",
        "1.5;-2;3e-7\n1'234.25;0.125;-6\n",
        "\ufeff1.5,-2,3e-7\n\ufeff1234.25,0.125,-6\n",
        'Run 12, 3 May 2024,,\nrate,100\n\n"x, in m",y2,Δz\n1.5,-2,3e-7\n1234.25,0.125,-6\n',
        "sep=;\nx;y;z\n\n1,5;-2;3e-7\n;;\n  \n1234,25;0,125;-6\n;;\n\n",
        "# x y z\n1.5 -2 3e-7 # first\n# 9 9 9\n1234.25 0.125 -6\n",
    ],
)
def test_each_dialect_gives_the_same_table(text: str) -> None:
    assert_reads(text.encode(), TABLE)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
def test_encodings(encoding: str) -> None:
    mark = "" if encoding == "cp1252" else "\ufeff"
    text = "Größe\tµ\t°C\r\n1,5\t-2\t3e-7\r\n1\u00a0234,25\t0,125\t-6\r\n"
    assert_reads((mark + text).encode(encoding), TABLE)


@pytest.mark.parametrize("dtype", [float, complex, np.int64, np.uint64])
@pytest.mark.parametrize("shape", [(40,), (1, 40), (20, 2), (5, 8)])
def test_tables_from_numpy_and_csv(dtype: Any, shape: tuple[int, ...]) -> None:
    array = noise(shape, dtype)
    flags = "--delimiter comma" if dtype == np.uint64 else ""
    file = io.StringIO()
    csv.writer(file).writerows(array.reshape(len(array), -1).tolist())
    found = read(file.getvalue().encode(), len(array.squeeze()), flags)
    np.testing.assert_array_equal(found, array.squeeze(), strict=True)
    if array.dtype.kind in "fc":
        np.savetxt("table", array, header="as NumPy writes it")
        assert_reads(Path("table").read_bytes(), array.squeeze())
    if array.dtype.kind == "f":
        np.savetxt("table", array, delimiter=";")
        assert_reads(Path("table").read_bytes().replace(b".", b","), array.squeeze())


@pytest.mark.parametrize(
    "text, flags, expected",
    [
        ("1,5\n2,25\n", "--decimal comma", [1.5, 2.25]),
        ("1,5\n2,25\n", "--delimiter ,", [[1, 5], [2, 25]]),
        ("x,y\n1,5\n2,25\n", "", [[1, 5], [2, 25]]),
        ("1,5\n2,-25\n", "", [[1, 5], [2, -25]]),
        ("1,5\n3\n2,05\n", "", [1.5, 3, 2.05]),
        ("1,234\n5\n", "--delimiter space --decimal point", [1234, 5]),
        ("100,200,300\n400,500,600\n", "", [[100, 200, 300], [400, 500, 600]]),
        ("Sum\n1 234,5\n2 345,5\n", "--delimiter tab", [1234.5, 2345.5]),
        ("People\n1,234,567\n2,345,678\n", "--delimiter tab", [1234567, 2345678]),
        ("i x\n1 234,5\n2 345,5\n", "--delimiter space", [[1, 234.5], [2, 345.5]]),
        ("Volts, V\n1,05\n-0,25\n", "--decimal comma", [1.05, -0.25]),
        ('1.5,2\n""\n3,4\n', "", [[1.5, 2], [3, 4]]),
        ("#!/bin/x\n#!!! new\n#T/K\n1\n#//// run 2\n2\n", "", [1, 2]),
        ("Run 7 today\n1 2 3\n4 5 6\n", "", [[1, 2, 3], [4, 5, 6]]),
        ("1.234 5.678\n", "", [1.234, 5.678]),
        ("1.234;5\n", "--decimal comma", [1234, 5]),
        ("1.234;5.678,5\n", "", [1234, 5678.5]),
        ("id,400,500\n1,2,3\n", "--skip-lines 1", [1, 2, 3]),
        ("\uff11\uff0e\uff15\n2\n", "", [1.5, 2]),
        ("nan,-inf,Infinity,1e-999\n", "", [np.nan, -np.inf, np.inf, 0]),
        ("1\n2.5\n3i\n1+-2j\n", "", [1, 2.5, 3j, 1 - 2j]),
        ("-1\n18446744073709551615\n", "", [-1, 2.0**64]),
        ("18446744073709551615\n-1\n", "", [2.0**64, -1]),
    ],
)
def test_what_the_table_or_a_flag_settles(text: str, flags: str, expected: list[Any]) -> None:
    np.testing.assert_array_equal(read(text.encode(), len(expected), flags), expected)


@pytest.mark.parametrize(
    "text, cause, remedy",
    [
        ("title\n1,234\n5,678\n", "line 2: '1,234' may be one number or two", "--delimiter comma"),
        ("1,5\n3\n2,5\n", "line 1: '1,5' may be one number or two", "--decimal comma"),
        ("1;2\n1,234;5\n", "line 2: the mark in '1,234'", "--decimal"),
        ("1.234;5\n", "line 1: the mark in '1.234'", "--decimal"),
        ("1.5 2\n1,234 5\n", "line 2: the mark in '1,234'", "--decimal"),
        ("1.5;2\n1,5;2\n", "line 2: '1,5' has another decimal mark", "throughout"),
        ("1,2,3\r\n\r\n4,5\r\n", "line 3 has 2 numbers, but line 1 has 3", "nan"),
        ("1 2\r3 4 5\r", "line 2 has 3 numbers, but line 1 has 2", "nan"),
        ("1,2,3\n4,,6\n", "line 2 has nothing in column 2", "nan"),
        (",0,1\n0,2.5,3\n", "line 1 has nothing in column 1", "nan"),
        ("1\t\t3\n\t5\t6\n", "line 2 has nothing in column 1", "nan"),
        ("x,y\n1.5,2\n3,oops\n", "line 3: 'oops' is not a number", "#"),
        ("1.5,2\n#N/A,3\n", "line 2: '#N/A' is not a number", "nan"),
        ("1.5,2\nTotal,2\n", "line 2: 'Total' is not a number", "#"),
        ("1\n1e999\n", "line 2: '1e999' is not a number", "Correct"),
        ("1\n2\n3 4\n", "line 3 has 2 numbers", "nan"),
        ("x,y,z\n1,2.x,3\n4,5,6\n", "line 2 may be a header or a row: '2.x'", "--skip-lines 2"),
        ("a,b,v\nA,kg,1.5\n,,7.5\n", "line 2 may be a header or a row: 'A'", "--skip-lines 2"),
        ("t,v,w\n0,cold,no\n1,3.5,4\n", "line 2 may be a header or a row", "--skip-lines 2"),
        ("0 n.a. n.a.\n1 3.5 4\n", "line 1 may be a header or a row", "--skip-lines 1"),
        (",0,1\n0,1.5,3\n", "line 1 has nothing in column 1", "--skip-lines 1"),
        ('x\n1.5\n""\n2.5\n', "line 3 has nothing in column 1", "nan"),
        ('x\n""\n2.5\n', "line 2 has nothing in column 1", "nan"),
        ('1.5\n""\n', "line 2 has nothing in column 1", "nan"),
        ("1,5;2\n#NV;3\n", "line 2: '#NV' is not a number", "nan"),
        ("1,5;2\n#\u041d/\u0414;3\n", "line 2: '#", "nan"),
        ("1.5\n#\u00a1DIV/0!\n", "line 2: '#", "nan"),
        ("1 234,5\n2 345,6\n", "line 1: '1 234,5' may be one number", "--delimiter tab"),
        ("In all\n1 234,5\n", "line 2: '1 234,5' may be one number", "--delimiter tab"),
        ("People\n1,234,567\n", "line 2: '1,234,567' may be one number", "--delimiter tab"),
        ("Volts, V\n1,05\n-0,25\n", "line 2: '1,05' may be one number or two", "--decimal comma"),
        ("N/A\n1\n2\n", "line 1 may be a header or a row", "--skip-lines 1"),
        ("day,x\n2024-05-01,2\n", "line 2: '2024-05-01' is not a number", "dates"),
        ("\n# nothing\n", "no numbers", "table"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(text: str, cause: str, remedy: str) -> None:
    message = refusal(text.encode())
    assert cause in message
    assert remedy in message.split(cause)[1]


@pytest.mark.parametrize("dtype", "? i1 u8 f2 >f4 f8 c8 c16".split())
def test_what_is_written_reads_back_exactly(dtype: str) -> None:
    array = noise((6, 3), np.dtype(dtype).newbyteorder("=")).astype(dtype)
    np.save("keys.npy", np.zeros(6))
    for name, delimiter in ("out.CSV", ","), ("out.tsv", "\t"), ("out.txt", None):
        succeed(f"sort keys.npy /dev/null --values - --values-out {name}", npy(array))
        np.testing.assert_array_equal(np.loadtxt(name, dtype, delimiter=delimiter), array)
        np.testing.assert_array_equal(read(Path(name).read_bytes(), 6).astype(dtype), array)


def test_each_command_reads_and_writes_tables() -> None:
    assert succeed("fft - - --format csv", b"1 2 3 4") == (
        b"10.0+0.0j\n-2.0+2.0j\n-2.0+0.0j\n-2.0-2.0j\n"
    )
    assert succeed("sort - - --format tsv", b"3;-1\n9007199254740993;2") == (
        b"-1\t3\n2\t9007199254740993\n"
    )
    assert succeed("sort - - --format csv", b"nan -inf -0.0 1e300") == b"-inf\n-0.0\n1e+300\nnan\n"
    Path("kernel").write_text("1\n-1\n")
    succeed("convolve - kernel out.csv", b"1,2,4")
    np.testing.assert_allclose(np.loadtxt("out.csv"), [1, 1, 2, -4], atol=1e-14)

    columns = noise((300, 2), float)
    np.savetxt("columns", columns)
    assert "--axis 0" in fail("spectrogram columns - --window 64")
    expected = signal.spectrogram(columns.T, 1, "hann", 64, 32, detrend=False)[2]
    found = result("spectrogram columns - --window-length 64 --step 32 --axis 0")
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_short_windows_default_step_skips_no_sample() -> None:
    samples = noise((900,), float)
    expected = signal.spectrogram(samples, 1, "hann", 128, 64, detrend=False)[2]
    np.testing.assert_allclose(result("spectrogram - - --window 128", npy(samples)), expected)


def test_flags_and_names_that_cannot_apply_are_refused() -> None:
    cube = npy(np.ones((2, 2, 2)))
    assert "3 axes" in fail("fft - out.csv", cube)
    assert "--decimal applies to tables" in fail("fft - out.npy --decimal comma", cube, status=2)
    assert "comma|semicolon" in fail("fft - out.npy --delimiter :", cube, status=2)
    assert "cannot be written as .png" in fail("fft - out.png", cube, status=2)
    assert "cannot be written as .mp3" in fail("fft - song.MP3", cube, status=2)
    assert "as .jpg" in fail("register a b --window 8 --plot field.jpg", status=2)
    assert "Leave it out" in fail("fft - out.npy --real", npy([1j, 2]))
    succeed("fft - out.png --format npy", cube)
    assert np.load("out.png").shape == (2, 2, 2)
