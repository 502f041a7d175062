// The program's own parsers.
#include <algorithm>
#include <cmath>

#include "cli/files/containers.hpp"
#include "cli/files/mp3.hpp"
#include "cli/files/npy.hpp"
#include "cli/files/text.hpp"
#include "fuzz/targets.hpp"

namespace ringlet::fuzz {
namespace {

using namespace std::string_literals;
using cli::StoredArray;

cli::SharedBytes copy_of(std::string_view text) {
  cli::SharedBytes file = cli::allocate_bytes(text.size());
  std::ranges::copy(std::as_bytes(std::span(text)), file.bytes.begin());
  return file;
}

std::string elements_of(const StoredArray& array) {
  const cli::SharedBytes elements = array.decode();
  expect(static_cast<double>(elements.bytes.size()) == array.bytes(),
         "the shape to count the data");
  return std::string(cli::as_text(elements.bytes));
}

// As complex128, with a number for each NaN.
std::vector<double> values_of(const StoredArray& array) {
  const cli::SharedBytes parts = load_as(array, DType::complex128);
  std::vector<double> values(parts.bytes.size() / sizeof(double));
  std::ranges::copy(parts.bytes, std::as_writable_bytes(std::span(values)).begin());
  for (double& value : values) value = std::isnan(value) ? 0x1.234p567 : value;
  return values;
}

std::string table_of(const StoredArray& array, char delimiter) {
  std::string text;
  write_table(array, delimiter, [&](std::string_view piece) { text += piece; });
  return text;
}

// What is read can be written, converted, and read again.
bool run_npy(std::string_view input) {
  StoredArray array;
  if (!accepts([&] { array = cli::parse_npy(copy_of(input)); })) return false;
  const StoredArray again = cli::parse_npy(copy_of(npy_header(array) + elements_of(array)));
  expect(again.type == array.type && again.shape == array.shape && again.swapped == array.swapped,
         "a header to read back");
  if (array.type.kind == cli::NumberKind::other) return true;
  expect(values_of(again) == values_of(array), "the values to read back");
  if (array.shape.size() <= 2) {
    expect(table_of(array, ',').empty() == (array.bytes() == 0), "numbers to make a table");
  }
  return true;
}

std::vector<std::string> npy_samples() {
  const auto file = [](char version, const std::string& type, const char* shape) {
    const std::string header =
        "{'descr': " + type + ", 'fortran_order': True, 'shape': " + shape + "}\n";
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + header + std::string(32, '<');
  };
  return {file(1, "'<f4'", "(2, 4)"),
          file(2, "'>c16'", "(2L,)"),
          file(1, "'|b1'", "(32,)"),
          file(1, "'<f16'", "(1, 2)"),
          file(1, "'>f2'", "(2, 2, 4)"),
          file(1, "'<U8'", "()"),
          file(3, "[(('a', 'b'), '<i8'), ('c', [('d', '|u1')], (2, 4))]", "(2,)")};
}

// The first byte gives the options.
bool run_text(std::string_view input) {
  if (input.empty()) return false;
  const unsigned choice = static_cast<unsigned char>(input[0]);
  input.remove_prefix(1);
  cli::TextOptions options;
  if (choice & 4) options.delimiter = ",;\t "[choice & 3];
  if (choice & 8) options.decimal = choice & 16 ? ',' : '.';
  if (choice & 128) options.skipped_lines = choice >> 5 & 3;
  StoredArray table;
  if (!cli::is_text(input) || !accepts([&] { table = cli::parse_table(input, options); })) {
    return false;
  }
  expect(!elements_of(table).empty(), "a table to have numbers");
  for (const char delimiter : {',', '\t'}) {
    // Only pairs of whole numbers need to be told from decimals.
    cli::TextOptions told;
    if (delimiter == ',' && !table.type.is_floating()) told.delimiter = ',';
    const StoredArray again = cli::parse_table(table_of(table, delimiter), told);
    expect(again.type == table.type && again.shape == table.shape &&
               values_of(again) == values_of(table),
           "a table to read back");
  }
  return true;
}

std::vector<std::string> text_samples() {
  return {" Title\nx,y\n1.5,-2e3\n\n\"1,234.5\",nan # note\r\n",
          " \uFEFF1,5;;\u22122\r1\u00A0234,5;;1.234.567\r;;\r",
          "  1\t18446744073709551615\n3 4\n",
          " (1+2j) 3i 1D+2\n-inf 1e-999 1'000\n",
          " 1,05\n\uFF12\n-0,5\n",
          "\xBCskipped\n1,5,2\n",
          " \xFF\xFE\x31\0\t\0\x32\0\n\0"s};
}

bool run_containers(std::string_view input) {
  const std::optional<int> orientation = cli::exif_orientation(input);
  expect(!orientation || (*orientation >= 1 && *orientation <= 8), "an orientation from 1 to 8");
  expect(!cli::mp3_states_length(input) || input.size() >= 4, "a length to be stated somewhere");
  expect(input.starts_with(cli::without_wave64_tags(input)), "only an end to be cut off");
  expect(cli::least_mp3_samples(input) <= 24 * std::ssize(input), "no more samples than fit");
  const bool whole = accepts([&] { cli::check_sound_is_whole(input); });
  if (whole && input.starts_with("OggS")) {
    expect(!accepts([&] { cli::check_sound_is_whole(input.substr(0, 26)); }), "a cut to be found");
  }
  return whole;
}

std::vector<std::string> container_samples() {
  const std::string zeros(12, '\0');
  return {"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0"s,
          "RIFF\x20\0\0\0WAVEjunk\x01\0\0\0a\0data\x02\0\0\0ab"s,
          "RF64....WAVEds64\x10\0\0\0........\x02\0\0\0\0\0\0\0data\xFF\xFF\xFF\xFF..."s,
          "riff" + std::string(36, '.') + "data" + zeros + "\x1A\0\0\0\0\0\0\0ab"s,
          "caff\0\x01\0\0data\0\0\0\0\0\0\0\x02..."s,
          ".snd\0\0\0\x0C\0\0\0\x01."s,
          "ID3\x04\0\0\0\0\0\x01.\xFF\xFB..Xing"s,
          "OggS\000\002granule.seri\000\000\000\000\235\345\054\150\001\002zz"
          "OggS\000\004granule.seri\001\000\000\000\113\306\161\313\001\002zz"s};
}

}  // namespace

const Target npy_target{"npy", run_npy, npy_samples};
const Target text_target{"text", run_text, text_samples};
const Target containers_target{"containers", run_containers, container_samples};

}  // namespace ringlet::fuzz
