#include "cli/program.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>

namespace ringlet::testing {
namespace {

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string between(const std::string& text, const std::string& opening, char closing) {
  const std::size_t start = text.find(opening) + opening.size();
  return text.substr(start, text.find(closing, start) - start);
}

}  // namespace

Finished run_shell(const TemporaryFolder& folder, const std::string& line) {
  const TemporaryFolder streams;
  const std::string script =
      "ringlet() { '" RINGLET_PROGRAM "' \"$@\"; }; export RINGLET_DEVICE=cpu; cd '" +
      folder.path() + "' && (" + line + ") >'" + streams / "out' 2>'" + streams / "error'";
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(streams / "out"),
          contents_of(streams / "error")};
}

std::string ProgramTest::succeed(const std::string& arguments) const {
  const Finished finished = shell("ringlet " + arguments);
  EXPECT_EQ(finished.status, 0) << arguments << '\n' << finished.out;
  EXPECT_EQ(finished.error, "") << arguments;
  return finished.out;
}

void ProgramTest::expect_failure(int status, const std::string& arguments,
                                 const std::string& cause) const {
  const Finished finished = shell("ringlet " + arguments);
  EXPECT_EQ(finished.status, status) << arguments;
  EXPECT_EQ(finished.out, "") << arguments;
  EXPECT_PRED2(holds, finished.error, cause) << arguments;
}

void ProgramTest::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
}

std::string ProgramTest::read(const std::string& name) const { return contents_of(path(name)); }

NpyContents ProgramTest::read_npy(const std::string& name) const {
  std::string file = read(name);
  const std::size_t start = 10 + static_cast<unsigned char>(file.at(8)) + 256 * file.at(9);
  EXPECT_EQ(start % 64, 0);
  EXPECT_PRED2(holds, file, "'fortran_order': False");
  NpyContents contents{between(file, "'descr': '", '\''), between(file, "'shape': (", ')')};
  std::erase(contents.shape, ' ');
  if (contents.shape.ends_with(',')) contents.shape.pop_back();

  const std::map<std::string, DType> dtypes{{"<f4", DType::float32},
                                            {"<f8", DType::float64},
                                            {"<c8", DType::complex64},
                                            {"<c16", DType::complex128}};
  const DType dtype = dtypes.at(contents.type);
  const Layout flat{dtype, {static_cast<std::int64_t>((file.size() - start) / size_of(dtype))}};
  contents.values = conformance::Elements(flat, reinterpret_cast<std::byte*>(&file[start]), nullptr)
                        .load(conformance::positions(flat, flat.shape));
  return contents;
}

std::string npy_with_header(const std::string& header, const std::string& data, int version) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + static_cast<char>(version) + '\0' + length + header + data;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  std::string header =
      "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return npy_with_header(header + '\n', data);
}

}  // namespace ringlet::testing
