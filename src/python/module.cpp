// ordq._core, on which the Python package builds. Arrays travel as plain buffers, so the module
// does not depend on a version of NumPy.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "api/ordq.hpp"
#include "core/error.hpp"
#include "core/version.hpp"
#include "report/tables.hpp"

namespace ordq::api {
namespace {

namespace py = pybind11;

/// The package converts each array to the right type, and makes it contiguous.
template <class Value>
std::vector<Value> copy_of(const py::buffer& array) {
  const py::buffer_info info = array.request();
  if (info.ndim != 1 || info.itemsize != sizeof(Value) ||
      (info.size > 1 && info.strides[0] != info.itemsize))
    throw std::invalid_argument("an array is not a contiguous vector of the expected type");
  const auto* first = static_cast<const Value*>(info.ptr);
  return {first, first + info.size};
}

template <class Value>
py::object raw_bytes(const std::vector<Value>& values) {
  return py::bytearray(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
}

/// The datasets by path, each as its shape, its type and its values; and the table as CSV.
py::tuple read_result(const std::string& path) try {
  const std::vector<Result> results{Result(path)};
  py::dict arrays;
  for (const auto& [name, array] : results.front().record().arrays()) {
    if (const auto* reals = std::get_if<Reals>(&array.values)) {
      arrays[name.c_str()] = py::make_tuple(array.shape, "float64", raw_bytes(*reals));
    } else if (const auto* integers = std::get_if<Integers>(&array.values)) {
      arrays[name.c_str()] = py::make_tuple(array.shape, "int64", raw_bytes(*integers));
    } else {
      arrays[name.c_str()] = py::make_tuple(array.shape, "object", std::get<Names>(array.values));
    }
  }
  return py::make_tuple(arrays,
                        csv_tables(results.front().has_test_errors() ? compare_all(results)
                                                                     : std::vector<Comparison>{}));
} catch (const InputError& error) {
  throw std::invalid_argument(error.what());
}

void bind_data(py::module_& module) {
  py::class_<Data>(module, "Data")
      .def(py::init<>())
      .def("add_numbers",
           [](Data& data, const std::string& name, const py::buffer& values) {
             data.columns.push_back({.name = name, .values = copy_of<double>(values)});
           })
      .def("add_words",
           [](Data& data, const std::string& name, Names values) {
             data.columns.push_back({.name = name, .values = std::move(values)});
           })
      .def("set_sparse", [](Data& data, const py::buffer& starts, const py::buffer& columns,
                            const py::buffer& values) {
        data.sparse = {.starts = copy_of<std::int64_t>(starts),
                       .columns = copy_of<int>(columns),
                       .values = copy_of<double>(values)};
      });
  py::class_<Options>(module, "Options")
      .def(py::init<>())
      .def_readwrite("method", &Options::method)
      .def_readwrite("classifier", &Options::classifier)
      .def_readwrite("params", &Options::params)
      .def_readwrite("classes", &Options::classes)
      .def_readwrite("ordered", &Options::ordered)
      .def_readwrite("text", &Options::text)
      .def_readwrite("categorical", &Options::categorical)
      .def_readwrite("posteriors", &Options::posteriors)
      .def_readwrite("predictions", &Options::predictions)
      .def_readwrite("standardize", &Options::standardize)
      .def_readwrite("shift", &Options::shift)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("threads", &Options::threads);
}

// What calls HDF5 keeps the GIL, since that library is not thread-safe.
void bind_model(py::module_& module) {
  using WithoutGil = py::call_guard<py::gil_scoped_release>;
  py::class_<Shares>(module, "Shares")
      .def_readonly("estimate", &Shares::estimate)
      .def_readonly("low", &Shares::low)
      .def_readonly("high", &Shares::high)
      .def_readonly("warnings", &Shares::warnings)
      .def_readonly("drift", &Shares::drift)
      .def_readonly("moved", &Shares::moved)
      .def_readonly("uncertainty", &Shares::uncertainty);
  py::class_<Model>(module, "Model")
      .def_static("fit", &Model::fit, WithoutGil())
      .def("estimate", &Model::estimate, WithoutGil())
      .def("estimate_from_members", &Model::estimate_from_members, WithoutGil())
      .def_static("load", &Model::load)
      .def("save", &Model::save)
      .def("classes", &Model::classes)
      .def("description", &Model::description)
      .def("notices", &Model::notices)
      .def(py::pickle([](const Model& model) { return py::bytes(model.to_bytes()); },
                      [](const py::bytes& bytes) { return Model::from_bytes(bytes); }));
}

}  // namespace
}  // namespace ordq::api

PYBIND11_MODULE(_core, module) {
  ordq::api::bind_data(module);
  ordq::api::bind_model(module);
  module.def("read_result", ordq::api::read_result);
  module.def("version", ordq::version);
}
