#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>

#include <map>

#include "arrays.hpp"
#include "bindings.hpp"
#include "ringlet/step.hpp"

namespace ringlet::python {
namespace {

using step::Expr;
using Unary = Expr (*)(const Expr&);
using Binary = Expr (*)(const Expr&, const Expr&);

// By the names of NumPy's functions.
Expr apply_unary(const std::string& name, const Expr& a) {
  static const std::map<std::string, Unary> operations{{"negative", step::operator- },
                                                        {"logical_not", step::operator!},
                                                         {"real", step::real},
                                                         {"imag", step::imag},
                                                         {"conjugate", step::conj},
                                                         {"absolute", step::abs},
                                                         {"norm", step::norm},
                                                         {"exp", step::exp},
                                                         {"sqrt", step::sqrt},
                                                         {"log", step::log},
                                                         {"log10", step::log10},
                                                         {"sin", step::sin},
                                                         {"cos", step::cos},
                                                         {"floor", step::floor}};
  return operations.at(name)(a);
}

Expr apply_binary(const std::string& name, const Expr& a, const Expr& b) {
  static const std::map<std::string, Binary> operations{
      {"add", step::operator+ },
       {"subtract", step::operator- },
        {"multiply", step::operator* },
         {"divide", step::operator/ }, {"minimum", step::min}, {"maximum", step::max},
          {"equal", step::operator== },
           {"not_equal", step::operator!= },
            {"less", step::operator<},
             {"less_equal", step::operator<= },
              {"greater", step::operator> },
               {"greater_equal", step::operator>= },
                {"logical_and", step::operator&& }, {"logical_or", step::operator|| } };
  return operations.at(name)(a, b);
}

}  // namespace

void bind_steps(nb::module_& module) {
  nb::class_<Expr>(module, "Expr")
      .def_static("real", [](double number) { return Expr(number); })
      .def_static("complex", [](std::complex<double> number) { return Expr(number); })
      .def_static("index", &step::index)
      .def_static("copied", [](const Borrowed& values) { return step::array(host_view(values)); })
      .def_static("named", [](const std::string& name,
                              const Layout& layout) { return step::array(name, layout); })
      .def_static("unary", &apply_unary)
      .def_static("binary", &apply_binary)
      .def_static("where", &step::where);
}

}  // namespace ringlet::python
