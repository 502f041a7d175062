#include "bench/selection.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "bench/suite.hpp"

namespace ringlet::bench {
namespace {

// The same card through `backend`. Cards of one name are taken to be listed in the same order.
std::optional<std::string> twin_of(const DeviceInfo& device, Backend backend) {
  if (device.backend == backend) return device.id;
  std::vector<std::string> own;
  std::vector<std::string> twins;
  for (const DeviceInfo& other : list_devices()) {
    if (other.name == device.name && other.backend == device.backend) own.push_back(other.id);
    if (other.name == device.name && other.backend == backend) twins.push_back(other.id);
  }
  const auto rank = std::find(own.begin(), own.end(), device.id) - own.begin();
  return rank < std::ssize(twins) ? std::optional(twins[rank]) : std::nullopt;
}

std::vector<Case> all_cases(const std::string& suite_path) {
  if (!suite_path.empty()) {
    std::ifstream file(suite_path);
    if (!file) throw std::invalid_argument("cannot read the suite " + suite_path);
    return read_suite(file);
  }
  std::istringstream table(built_in_suite);
  std::vector<Case> cases = read_suite(table);
  for (const Case& test : cases_beyond_suite()) cases.push_back(test);
  return cases;
}

// Keeps the cases that match one of `wanted`, if there are any.
template <class Matches>
void filter(std::vector<Case>& cases, const std::vector<std::string>& wanted, const char* option,
            Matches matches) {
  if (wanted.empty()) return;
  for (const std::string& name : wanted) {
    const auto has_name = [&](const Case& test) { return matches(test, name); };
    if (std::none_of(cases.begin(), cases.end(), has_name)) {
      throw std::invalid_argument(std::string(option) + " " + name +
                                  " matches no case. See --help and bench/gpu-suite.tsv");
    }
  }
  std::erase_if(cases, [&](const Case& test) {
    return std::none_of(wanted.begin(), wanted.end(),
                        [&](const std::string& name) { return matches(test, name); });
  });
}

}  // namespace

bool is_real_gpu(const DeviceInfo& device) {
  return device.backend != Backend::cpu && !device.software;
}

std::vector<Device> select_devices(const std::vector<std::string>& names) {
  std::vector<Device> devices(names.begin(), names.end());
  if (devices.empty()) {
    devices.emplace_back();
    if (devices[0].info().backend != Backend::cuda) return devices;
    if (const auto twin = twin_of(devices[0].info(), Backend::vulkan)) devices.emplace_back(*twin);
  }
  const DeviceInfo& first = devices[0].info();
  for (const Device& device : devices) {
    const DeviceInfo& other = device.info();
    const bool comparable =
        is_real_gpu(first) ? twin_of(first, other.backend) == other.id : !is_real_gpu(other);
    if (!comparable) {
      throw std::invalid_argument(first.id + " and " + other.id +
                                  " share no memory to copy. Give each --device a run of its own");
    }
  }
  return devices;
}

std::vector<Case> select_cases(const Settings& settings, int mebibytes) {
  std::vector<Case> cases = all_cases(settings.suite_path);
  filter(cases, settings.classes, "--class",
         [](const Case& test, const std::string& name) { return test.in_group(name); });
  filter(cases, settings.shapes, "--shape",
         [](const Case& test, const std::string& name) { return test.shape_name() == name; });
  for (Case& test : cases) {
    test.batch = test.batch * mebibytes / full_mebibytes;
    test.inverse = settings.inverse;
    test.in_place = settings.in_place;
  }
  const auto leave_out = [&](const char* reason, auto unfit) {
    const std::size_t count = std::erase_if(cases, unfit);
    if (count > 0) std::cerr << "Left out " << count << " cases: " << reason << ".\n";
  };
  leave_out("only Fourier transforms are timed inverse or in place",
            [](const Case& test) { return !test.is_fourier() && (test.inverse || test.in_place); });
  leave_out("one item needs more --mebibytes", [](const Case& test) { return test.batch == 0; });
  if (cases.empty()) throw std::invalid_argument("no case is left to run");
  return cases;
}

std::unique_ptr<Yardstick> select_yardstick([[maybe_unused]] const DeviceInfo& device,
                                            std::size_t capacity) {
#ifdef RINGLET_BENCH_CUDA
  if (const auto id = is_real_gpu(device) ? twin_of(device, Backend::cuda) : std::nullopt) {
    return make_cuda_yardstick(std::stoi(id->substr(id->find(':') + 1)), capacity);
  }
#endif
  return make_host_yardstick(capacity);
}

}  // namespace ringlet::bench
