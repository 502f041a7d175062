#include "call_cache.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

#include "ringlet/error.hpp"

namespace ringlet::python {
namespace {

// Kept whatever their size, so that a transform and its inverse never evict each other.
constexpr std::size_t least_jobs = 4;
constexpr int max_nesting = 4;

class Key {
 public:
  Key() { text_.reserve(256); }

  template <class T>
  void add(T value) {
    text_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void add_text(char tag, std::string_view text) {
    add(tag);
    add(text.size());
    text_ += text;
  }

  void add_variable(const char* name) {
    const char* value = std::getenv(name);
    add_text('v', value == nullptr ? "" : value);
  }

  void add_array(const Borrowed& array) {
    add(reinterpret_cast<std::uintptr_t>(array.framework.ptr()));
    add(array.gpu);
    add(array.layout.dtype);
    for (const Shape* values : {&array.layout.shape, &array.layout.strides}) {
      add(static_cast<char>(values->size()));
      for (const std::int64_t value : *values) add(value);
    }
  }

  // False for what could change, or mean something else, while its key stayed the same.
  bool add_setting(nb::handle value, int depth = 0) {
    PyObject* object = value.ptr();
    if (value.is_none() || PyBool_Check(object)) {
      add(value.is_none() ? 'n' : object == Py_True ? 't' : 'f');
    } else if (PyLong_CheckExact(object)) {
      return add_integer(object);
    } else if (PyUnicode_Check(object)) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(object, &size);
      if (text == nullptr) throw nb::python_error();
      add_text('s', {text, static_cast<std::size_t>(size)});
    } else if (PyTuple_Check(object)) {
      return add_items(nb::borrow<nb::tuple>(value), depth);
    } else if (PyList_Check(object)) {
      return add_items(nb::borrow<nb::list>(value), depth);
    } else if (PyFloat_Check(object)) {
      add('d');
      add(PyFloat_AsDouble(object));
    } else if (PyBytes_Check(object)) {
      const auto bytes = nb::borrow<nb::bytes>(value);
      add_text('b', {bytes.c_str(), bytes.size()});
    } else if (nb::isinstance<OpenDevice>(value)) {
      add_text('o', nb::cast<const OpenDevice&>(value).key());
    } else {
      const nb::object integer = nb::steal(PyNumber_Index(object));  // Such as NumPy's.
      if (integer.is_valid()) return add_integer(integer.ptr());
      PyErr_Clear();
      return false;
    }
    return true;
  }

  std::string& text() { return text_; }

 private:
  bool add_integer(PyObject* object) {
    int overflow = 0;
    add('i');
    add(PyLong_AsLongLongAndOverflow(object, &overflow));
    return overflow == 0;
  }

  template <class Items>
  bool add_items(const Items& items, int depth) {
    if (depth == max_nesting) return false;
    add('(');
    for (const nb::handle item : items) {
      if (!add_setting(item, depth + 1)) return false;
    }
    add(')');
    return true;
  }

  std::string text_;
};

struct Call {
  std::vector<Borrowed> inputs;
  std::optional<Borrowed> out;
  bool captured = false;
};

std::optional<Call> read_call(const nb::tuple& inputs, nb::handle out, Key& key) {
  Call call;
  key.add_variable("RINGLET_DEVICE");
  key.add_variable("RINGLET_PROFILE");
  key.add(inputs.size());
  for (const nb::handle input : inputs) {
    std::optional<Borrowed> array = borrow(input, Use::read);
    if (!array) return {};
    key.add_array(call.inputs.emplace_back(std::move(*array)));
  }
  if (out.is_none()) return call;
  call.out = borrow(out, Use::write);
  if (!call.out) return {};
  key.add_array(*call.out);
  for (const Borrowed& input : call.inputs) key.add(aliasing(input, *call.out));
  return call;
}

std::byte* start_of(const Borrowed& array, const Argument& argument) {
  if (array.bytes < argument.bytes) {
    throw Error(ErrorCode::internal, argument.name + " is smaller than its plan expects");
  }
  return array.start;
}

// The framework's allocator follows its current stream, so the scratch may go once this returns.
void run_on_gpu(const Job& job, Call& call, Addresses& addresses) {
  static const nb::handle current_stream = interned("stream");
  const Borrowed& first = call.inputs.front();
  const nb::object scratch = job.scratch_allocator.is_none() ? nb::none() : job.scratch_allocator();
  addresses.push_back(scratch.is_none() ? nullptr : address_of(scratch, first.framework));
  const nb::object stream = first.framework.attr(current_stream)(first.gpu);
  if (stream.is_none()) return job.runner->run_on_gpu(addresses);
  call.captured = job.runner->enqueue(
      addresses, first.gpu, reinterpret_cast<cuda::Stream>(nb::cast<std::uintptr_t>(stream)));
}

nb::object run_job(const Job& job, Call& call) {
  const std::vector<Argument>& arguments = job.runner->plan().arguments();
  const Borrowed& first = call.inputs.at(0);
  std::vector<nb::object> results;
  Addresses addresses;
  addresses.reserve(arguments.size() + 1);
  std::size_t inputs = 0;
  for (const Argument& argument : arguments) {
    if (argument.read) {
      addresses.push_back(start_of(call.inputs.at(inputs++), argument));
    } else if (call.out) {
      addresses.push_back(start_of(*call.out, argument));
    } else {
      results.push_back(job.allocators.at(results.size())());
      addresses.push_back(address_of(results.back(), first.framework));
    }
  }
  if (first.gpu == on_host) {
    job.runner->run_on_host(addresses);
  } else {
    run_on_gpu(job, call, addresses);
  }
  if (call.out) return call.out->array;
  if (results.size() == 1) return std::move(results.front());
  nb::list all;
  for (const nb::object& result : results) all.append(result);
  return nb::tuple(all);
}

// A plan's tables are about as long as one axis.
std::size_t table_estimate(const Plan& plan) {
  std::int64_t longest = 0;
  for (const Argument& argument : plan.arguments()) {
    for (const std::int64_t length : argument.layout.shape) longest = std::max(longest, length);
  }
  return static_cast<std::size_t>(longest) * size_of(DType::complex128);
}

}  // namespace

nb::object CallCache::run(nb::handle settings, const nb::tuple& inputs, nb::handle out) {
  Key key;
  if (!key.add_setting(settings)) return nb::none();
  std::optional<Call> call = read_call(inputs, out, key);
  if (!call) return nb::none();
  const auto found = by_key_.find(key.text());
  if (found == by_key_.end()) return nb::none();
  entries_.splice(entries_.begin(), entries_, found->second);
  const std::shared_ptr<const Job> job = found->second->job;
  return run_job(*job, *call);
}

nb::object CallCache::add(nb::handle settings, const nb::tuple& inputs, nb::handle out, Job job) {
  Key key;
  const bool plain = key.add_setting(settings);
  std::optional<Call> call = read_call(inputs, out, key);
  if (!call) throw Error(ErrorCode::invalid_argument, "an array changed during the call");
  nb::object result = run_job(job, *call);
  if (!plain || by_key_.contains(key.text())) return result;

  const std::size_t bytes = table_estimate(job.runner->plan()) + key.text().size();
  entries_.push_front({std::move(key.text()), std::make_shared<Job>(std::move(job)), bytes});
  by_key_.emplace(entries_.front().key, entries_.begin());
  bytes_ += bytes;
  if (!call->captured) evict();  // Freeing a GPU's memory would end the capture.
  return result;
}

// Dropping a job may run Python code, so that comes when the cache is whole again.
void CallCache::evict() {
  std::list<Entry> dropped;
  while (size() > max_jobs_ || (bytes_ > max_bytes_ && size() > least_jobs)) {
    bytes_ -= entries_.back().bytes;
    by_key_.erase(entries_.back().key);
    dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
  }
}

void CallCache::clear() {
  std::list<Entry> dropped;
  dropped.swap(entries_);
  by_key_.clear();
  bytes_ = 0;
}

}  // namespace ringlet::python
