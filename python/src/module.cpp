#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "call_cache.hpp"
#include "process.hpp"
#include "ringlet/error.hpp"
#include "ringlet/tuning.hpp"

namespace ringlet::python {
namespace {

using nb::arg;

PyObject* unsupported_error = nullptr;
PyObject* device_error = nullptr;

PyObject* exception_for(ErrorCode code) {
  if (code == ErrorCode::invalid_argument) return PyExc_ValueError;
  if (code == ErrorCode::unsupported) return unsupported_error;
  if (code == ErrorCode::out_of_memory) return PyExc_MemoryError;
  return code == ErrorCode::internal ? PyExc_RuntimeError : device_error;
}

void bind_errors(nb::module_& module) {
  unsupported_error = PyErr_NewExceptionWithDoc(
      "ringlet.UnsupportedError", "The request is sound, but Ringlet or the device cannot do it.",
      PyExc_NotImplementedError, nullptr);
  device_error = PyErr_NewExceptionWithDoc("ringlet.DeviceError",
                                           "A device is missing, or its driver reported a failure. "
                                           "`code` is 'device_unavailable' or 'device_failure'.",
                                           PyExc_RuntimeError, nullptr);
  module.attr("UnsupportedError") = nb::handle(unsupported_error);
  module.attr("DeviceError") = nb::handle(device_error);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      const nb::handle type = exception_for(error.code());
      const nb::object raised = type(error.what());
      if (type.is(device_error)) {
        const bool absent = error.code() == ErrorCode::device_unavailable;
        raised.attr("code") = absent ? "device_unavailable" : "device_failure";
      }
      PyErr_SetObject(type.ptr(), raised.ptr());
    }
  });
}

// All that tells one device from another, in any process.
using DeviceState = std::tuple<std::string, int, std::string, std::size_t>;

DeviceState state_of(const OpenDevice& device) {
  const DeviceOptions& options = device.options();
  return {device.get().info().id, options.threads, options.profile, options.memory_limit};
}

void bind_devices(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "DeviceInfo", "What a device is and what it can do.")
      .def_ro("id", &DeviceInfo::id, "What opens it, such as 'cuda:0'.")
      .def_prop_ro(
          "backend", [](const DeviceInfo& self) { return name_of(self.backend); },
          "Such as 'cpu', 'cuda' or 'vulkan'.")
      .def_ro("name", &DeviceInfo::name, "The maker's name for it.")
      .def_ro("software", &DeviceInfo::software, "Whether it is a GPU driver that runs on the CPU.")
      .def_ro("float64", &DeviceInfo::float64, "Whether it has double precision.")
      .def_ro("memory_bytes", &DeviceInfo::memory_bytes, "The size of its memory.")
      .def("__repr__",
           [](const DeviceInfo& self) { return "<" + self.id + ": " + self.name + ">"; });
  module.def("list_devices", &available_devices, "Every device that this process can use.");

  nb::class_<OpenDevice>(
      module, "Device",
      "An open device, for `device=` where a name alone is not enough.\n\n"
      "`threads` caps the CPU's threads. `profile` narrows a GPU to a named\n"
      "profile's limits, and `memory_limit` caps the bytes that a job on host\n"
      "arrays takes there. With any of them, the device has plans of its own.\n"
      "Devices with the same id and settings are equal, and a pickle holds those.")
      .def(
          "__init__",
          [](OpenDevice* self, const std::string& name, int threads, const std::string& profile,
             std::size_t memory_limit) {
            new (self) OpenDevice(name, {threads, profile, memory_limit});
          },
          arg("name") = "auto", nb::kw_only(), arg("threads") = 0, arg("profile") = "",
          arg("memory_limit") = 0)
      .def_prop_ro(
          "info", [](const OpenDevice& self) { return self.get().info(); }, "What it is.")
      .def(
          "__eq__",
          [](const OpenDevice& a, const OpenDevice& b) { return state_of(a) == state_of(b); },
          nb::is_operator())
      .def("__hash__", [](const OpenDevice& self) { return nb::hash(nb::cast(state_of(self))); })
      .def("__getstate__", &state_of)
      .def("__setstate__",
           [](OpenDevice* self, const DeviceState& state) {
             const auto& [id, threads, profile, memory_limit] = state;
             new (self) OpenDevice(id, {threads, profile, memory_limit});
           })
      .def("__repr__",
           [](const OpenDevice& self) { return "Device('" + self.get().info().id + "')"; });
}

void bind_saved_plans(nb::module_& module) {
  module.def("export_cache", [](const OpenDevice& device) {
    const std::vector<std::byte> bytes = [&] {
      const Computing computing;
      return export_cache(device.get());
    }();
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("import_cache", [](const nb::bytes& bytes, const OpenDevice& device) {
    const HostSpan span(bytes.data(), bytes.size());
    const Computing computing;
    return import_cache(span, device.get());
  });
}

Layout dense_layout(const std::string& dtype, const Shape& shape) {
  if (const auto known = dtype_named(dtype)) return {*known, shape};
  throw nb::type_error(("a plan cannot take " + dtype + ". Convert it to float32, say").c_str());
}

void bind_arrays(nb::module_& module) {
  nb::class_<Layout>(module, "Layout")
      .def("__init__", [](Layout* self, const std::string& dtype,
                          const Shape& shape) { new (self) Layout(dense_layout(dtype, shape)); })
      .def_prop_ro("dtype", [](const Layout& self) { return name_of(self.dtype); })
      .def_prop_ro("shape", [](const Layout& self) { return nb::tuple(nb::cast(self.shape)); })
      .def_ro("strides", &Layout::strides)
      .def_prop_ro("element_bytes", [](const Layout& self) { return size_of(self.dtype); })
      .def(
          "__eq__", [](const Layout& a, const Layout& b) { return a == b; }, nb::is_operator());
  nb::class_<Borrowed>(module, "Borrowed")
      .def_prop_ro("layout", [](const Borrowed& self) { return self.layout; })
      .def_prop_ro("gpu",
                   [](const Borrowed& self) {
                     return self.gpu == on_host ? std::nullopt : std::optional(self.gpu);
                   })
      .def_prop_ro(
          "address",
          [](const Borrowed& self) { return reinterpret_cast<std::uintptr_t>(self.start); })
      .def("is_apart_from",
           [](const Borrowed& a, const Borrowed& b) { return aliasing(a, b) == Aliasing::apart; })
      .def("is_same_as",
           [](const Borrowed& a, const Borrowed& b) { return aliasing(a, b) == Aliasing::same; });
  module.def("add_array_type", &add_array_type);
  module.def("borrow", [](nb::handle array) { return borrow(array, Use::read); });
  module.def("borrow_target", [](nb::handle array) { return borrow(array, Use::write); });
}

void bind_plans(nb::module_& module) {
  nb::class_<Argument>(module, "Argument")
      .def_ro("name", &Argument::name)
      .def_ro("layout", &Argument::layout)
      .def_ro("read", &Argument::read);
  nb::class_<Runner>(module, "Runner")
      .def("arguments", [](const Runner& self) { return self.plan().arguments(); })
      .def_prop_ro("scratch_bytes", [](const Runner& self) { return self.plan().scratch_bytes(); })
      .def("explain", [](const Runner& self, bool ir, bool code) {
        const Computing computing;
        return self.plan().explain({ir, code});
      });
  nb::class_<CallCache>(module, "CallCache")
      .def(nb::init<std::size_t, std::size_t>())
      .def("run", &CallCache::run, arg().none(), arg(), arg().none())
      .def(
          "add",
          [](CallCache& self, nb::handle settings, const nb::tuple& inputs, nb::handle out,
             Runner& runner, std::vector<nb::object> allocators, nb::object scratch_allocator) {
            return self.add(
                settings, inputs, out,
                {runner.shared_from_this(), std::move(allocators), std::move(scratch_allocator)});
          },
          arg().none(), arg(), arg().none(), arg(), arg(), arg().none())
      .def("clear", &CallCache::clear)
      .def("__len__", &CallCache::size);
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // The frameworks and captured plans are kept on purpose.
  module.attr("version") = version();
  module.def("before_fork", &before_fork);
  module.def("after_fork_in_parent", &after_fork_in_parent);
  module.def("after_fork_in_child", &after_fork_in_child);
  module.def("gpus_are_lost", &gpus_are_lost);
  bind_errors(module);
  bind_devices(module);
  bind_saved_plans(module);
  bind_arrays(module);
  bind_plans(module);
  bind_steps(module);
  bind_specs(module);
}

}  // namespace
}  // namespace ringlet::python

NB_MODULE(_core, module) { ringlet::python::bind_all(module); }  // NOLINT(performance-*)
