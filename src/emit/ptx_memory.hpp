// PTX for loads and stores.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "emit/ptx_writer.hpp"

namespace ringlet::emit {

// The array of dynamic shared memory, which the module must declare.
inline constexpr std::string_view ptx_shared_symbol = "$shared";

// The name of the entry's parameter with this number.
std::string ptx_parameter(std::size_t index);

// Each buffer and index value gets one address register, and an access adds its immediate to that.
class PtxMemory {
 public:
  // Starts the body by finding each buffer's address.
  PtxMemory(PtxWriter& writer, const ir::Kernel& kernel);

  // Gives a register for each lane.
  std::vector<std::string> load(const ir::Instruction& access, const std::string& index);
  void store(const ir::Instruction& access, const std::string& index,
             std::vector<std::string> lanes);

  // An address that was computed within a branch or a loop is not there after it.
  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

 private:
  using Addresses = std::map<std::pair<std::uint32_t, ir::Id>, std::string>;

  std::string address(const ir::Instruction& access, const std::string& index);
  std::string indexed_base(const ir::Instruction& access, const std::string& index);
  std::string widen(const std::string& bits, Scalar scalar);
  std::string narrow(const std::string& value, Scalar scalar);

  PtxWriter& writer_;
  const ir::Kernel& kernel_;
  std::vector<std::string> bases_;
  std::vector<Addresses> scopes_{1};
};

}  // namespace ringlet::emit
