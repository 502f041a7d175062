"""Sound as soundfile and Python's own module write it."""

import io
import struct
import wave

import numpy as np
import pytest
import soundfile

from program import Array, assert_cuts_are_refused, assert_reads, noise, refusal


def samples(channels: int, length: int = 9000) -> Array:
    return (noise((channels, length), np.int8) / 256).astype(np.float32)


def saved(sound: Array, kind: str, subtype: str | None = None, endian: str | None = None) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, sound.T, 48000, subtype, endian, kind)
    return file.getvalue()


def decoded(file: bytes, dtype: str = "float32") -> Array:
    return soundfile.read(io.BytesIO(file), dtype=dtype)[0].T


@pytest.mark.parametrize("channels", [1, 2, 7])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_from_the_wave_module(channels: int, width: int) -> None:
    levels = noise((501, channels), np.int8)
    frames = np.zeros((*levels.shape, width), np.uint8)
    frames[..., -1] = levels.view(np.uint8) ^ (128 if width == 1 else 0)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, width, 8000, 0, "NONE", ""))
        writer.writeframes(frames.tobytes())
    assert_reads(file.getvalue(), (levels.T / 128).astype(np.float32).squeeze())


@pytest.mark.parametrize(
    "kind, subtype, channels",
    [
        ("WAV", "FLOAT", 300),
        ("WAV", "DOUBLE", 1),
        ("WAV", "ULAW", 2),
        ("WAVEX", "PCM_24", 6),
        ("FLAC", "PCM_16", 1),
        ("FLAC", "PCM_24", 8),
        ("OGG", "VORBIS", 1),
        ("OGG", "VORBIS", 11),
        ("OGG", "OPUS", 2),
    ],
)
def test_formats_and_channels(kind: str, subtype: str, channels: int) -> None:
    file = saved(samples(channels, 5000), kind, subtype)
    expected = decoded(file, "float64" if subtype == "DOUBLE" else "float32")
    assert_reads(file, expected, tolerance=1e-4 if kind == "OGG" else 0)


@pytest.mark.parametrize("kind", ["WAV", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC", "OGG"])
def test_sound_that_was_cut_short_is_refused(kind: str) -> None:
    file = saved(samples(2), kind)
    assert_reads(file, decoded(file), tolerance=1e-4)
    assert_cuts_are_refused(file)


def test_cuts_at_the_edges_of_a_format_are_refused() -> None:
    assert "truncated" in refusal(saved(samples(1), "WAV", endian="BIG")[:-2])
    ogg = saved(samples(2, 30000), "OGG")
    assert "truncated" in refusal(ogg[: ogg.rindex(b"OggS")])
    mp3 = saved(samples(1), "MP3")
    assert_reads(mp3, decoded(mp3), tolerance=1e-4)
    assert "truncated" in refusal(mp3[: len(mp3) // 2])


def test_damaged_sound_is_refused() -> None:
    for kind in "FLAC", "OGG":
        file = bytearray(saved(samples(2, 30000), kind))
        file[len(file) // 2] ^= 1
        assert "cannot read" in refusal(bytes(file))
    pages = saved(samples(2, 30000), "OGG").split(b"OggS")
    assert "page is missing" in refusal(b"OggS".join(pages[:-2] + pages[-1:]))
    assert "several Ogg streams" in refusal(saved(samples(1), "OGG") + saved(samples(2), "OGG"))
    assert "no samples" in refusal(saved(samples(1, 0), "WAV"))


@pytest.mark.parametrize("unknown", [0xFFFFFFFF, 0x7FFFF000])
def test_wav_that_was_written_to_a_pipe(unknown: int) -> None:
    file = saved(samples(2), "WAV")
    size = struct.pack("<I", unknown)
    assert_reads(file[:4] + size + file[8:40] + size + file[44:], decoded(file))


def with_flac_count(file: bytes, count: int) -> bytes:
    return file[:21] + (file[21] >> 4 << 36 | count).to_bytes(5, "big") + file[26:]


def test_a_flac_files_count_may_be_missing_but_not_wrong() -> None:
    file = saved(samples(2), "FLAC")
    assert_reads(with_flac_count(file, 0), decoded(file))
    assert "promises 9001 samples" in refusal(with_flac_count(file, 9001))
    assert "decoding it needs" in refusal(with_flac_count(file, 2**36 - 1), RINGLET_MEMORY_MIB="99")


@pytest.mark.parametrize("kind", ["WAV", "RF64", "W64", "AIFF", "CAF", "FLAC", "MP3"])
def test_files_that_were_joined_are_refused(kind: str) -> None:
    file = saved(samples(2, 20000), kind)
    assert "cannot read" in refusal(file + file)
    assert "cannot read" in refusal(file + b"APETAGEX" * 9 + file)


def test_what_follows_the_samples_of_wave64_is_no_sound() -> None:
    file = saved(samples(1), "W64")
    tag = b"levl" + bytes(12) + struct.pack("<Q", 424) + b"\x55" * 400
    assert_reads(file + tag, decoded(file))


def test_a_stale_size_is_refused_but_tags_and_padding_are_not() -> None:
    file = saved(samples(1), "WAV")
    assert "too long" in refusal(file[:40] + struct.pack("<I", 2000) + file[44:])
    chunk = b"bext" + struct.pack("<I", 601) + b"\xff" * 601
    for tail in chunk + b"\0" + chunk, chunk + chunk, b"\x1a" * 2000, b"ID3\4" + b"RIFF" * 200:
        assert_reads(file + tail, decoded(file))


def test_an_mp3_whose_length_is_underestimated_is_refused() -> None:
    loud_then_silent = np.hstack([samples(1, 9000), np.zeros((1, 200000), np.float32)])
    file = saved(loud_then_silent, "MP3")
    assert "MP3 frames go on" in refusal(file[file.index(file[:2], 190) :])
