// Drives the built program as a user does, in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "conformance/elements.hpp"
#include "support/temporary_folder.hpp"

namespace ringlet::testing {

struct Finished {
  int status = 0;
  std::string out;
  std::string error;
};

struct NpyContents {
  std::string type;   // Such as "<c8".
  std::string shape;  // Such as "2,3".
  conformance::Values values;
};

// Runs a line of shell in `folder`, in which `ringlet` is the built program, on the CPU by default.
Finished run_shell(const TemporaryFolder& folder, const std::string& line);

class ProgramTest : public ::testing::Test {
 protected:
  [[nodiscard]] Finished shell(const std::string& line) const { return run_shell(folder_, line); }
  // The standard output of a run that must succeed with nothing on the standard error.
  std::string succeed(const std::string& arguments) const;
  // A run that must print nothing but an error that holds `cause`.
  void expect_failure(int status, const std::string& arguments, const std::string& cause) const;

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& contents) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] NpyContents read_npy(const std::string& name) const;

 private:
  TemporaryFolder folder_;
};

std::string npy_with_header(const std::string& header, const std::string& data, int version = 1);
std::string npy(const std::string& type, const std::string& shape, const std::string& data);

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace ringlet::testing
