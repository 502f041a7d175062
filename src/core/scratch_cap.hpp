// The refusal of a cap on scratch, which a caller that adds scratch of its own can tell from
// others.
#pragma once

#include <cstdint>
#include <optional>

#include "core/error.hpp"

namespace ringlet {

class ScratchCapError : public Error {
 public:
  ScratchCapError(std::int64_t cap, std::int64_t least)
      : Error(ErrorCode::unsupported,
              concat("max_scratch_bytes is ", cap, ", but this job needs at least ", least,
                     " bytes of scratch on this device. Raise the cap to that.")),
        least_(least) {}

  [[nodiscard]] std::int64_t least() const { return least_; }

 private:
  std::int64_t least_;
};

inline void check_scratch_cap(std::optional<std::int64_t> cap, std::int64_t least) {
  if (cap && *cap < least) throw ScratchCapError(*cap, least);
}

}  // namespace ringlet
