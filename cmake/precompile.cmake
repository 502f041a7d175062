# Parsing these takes a third of the build. All of the target's files must have the same options.
function(ringlet_precompile_headers target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <bit> <cmath> <complex>
    <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <sstream> <string>
    <variant> <vector> ${ARGN})
endfunction()
