// One pair's plan::RegistrationRecord, as a kernel reads and writes it.
#pragma once

#include "kernels/registration_parts.hpp"

namespace ringlet::kernels {

class Record {
 public:
  using Layout = plan::RegistrationRecord;

  // `first` is the record's first entry in `buffer`, and `round` a u32.
  Record(Workgroup& group, ir::BufferId buffer, Index first, ir::Value round)
      : group_(group), buffer_(buffer), first_(std::move(first)), round_(round) {}

  [[nodiscard]] ir::Value round() const { return convert(round_, ir::Type::f32); }

  // `count` floats from an entry on. Zeros unless `mask` holds.
  std::vector<ir::Value> read(const Index& entry, std::size_t count, ir::Value mask) {
    std::vector<ir::Value> values;
    for (const Lanes& lanes : load_all(accesses(entry, count, mask))) {
      values.insert(values.end(), lanes.begin(), lanes.end());
    }
    values.resize(count);
    return values;
  }

  Shift read_shift(Layout::Field field) {
    // The first round finds no shift written yet, and starts from none.
    const auto values = read(field, 3, field == Layout::shift ? round_ > 0 : group_.truth(true));
    return {values[0], values[1], values[2]};
  }
  void write_shift(Layout::Field field, const Shift& shift) {
    write(field, {shift.begin(), shift.end()});
  }

  // By the first thread.
  void write(const Index& entry, std::vector<ir::Value> values) {
    if (values.size() % 2 == 1) values.push_back(group_.real(0));
    std::vector<Lanes> pairs;
    for (std::size_t i = 0; i < values.size(); i += 2) pairs.push_back({values[i], values[i + 1]});
    store_all(accesses(entry, values.size(), equals(group_.builder(), group_.thread(), 0)), pairs);
  }

  void unless_finished(const std::function<void()>& body) {
    group_.builder().when(read(Layout::finished, 1, round_ > 0).front() < 0.5, body);
  }

 private:
  [[nodiscard]] std::vector<Access> accesses(const Index& entry, std::size_t floats,
                                             ir::Value mask) const {
    std::vector<Access> all;
    while (2 * all.size() < floats)
      all.emplace_back(buffer_, first_ + entry + std::ssize(all), mask);
    return all;
  }

  Workgroup& group_;
  ir::BufferId buffer_;
  Index first_;
  ir::Value round_;
};

}  // namespace ringlet::kernels
