// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "cli/array_file.hpp"

namespace ringlet::cli {

bool is_npy(std::span<const std::byte> file);

// The result shares `file`'s memory. Throws std::runtime_error with the reason for a refusal.
StoredArray parse_npy(const SharedBytes& file);

// `data` is in C order.
void write_npy(const std::string& path, DType dtype, const Shape& shape,
               std::span<const std::byte> data);

}  // namespace ringlet::cli
