// ordq._core, on which the Python package builds. Arrays travel as plain buffers, so the module
// does not depend on a version of NumPy.

#include "api/fitting.hpp"
#include "api/model_state.hpp"
#include "api/tables.hpp"
#include "cli/main.hpp"
#include "core/version.hpp"
#include "data/code_lists.hpp"
#include "figure/figure.hpp"
#include "infer/question_options.hpp"
#include "python/bindings.hpp"
#include "worker/python_worker.hpp"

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

void raise_value_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const BadInput& error) {
    PyErr_SetString(PyExc_ValueError, error.cause().report(as_argument).c_str());
  } catch (const InputError& error) {
    PyErr_SetString(PyExc_ValueError, error.report(as_argument).c_str());
  }
}

FitSettings settings_from(const Arguments& arguments) {
  FitSettings settings;
  set_arguments(fit_options(settings), arguments);
  return settings;
}

Model fit_interruptibly(const Data& data, const Names& labels, const Arguments& arguments,
                        int threads, const std::optional<Arguments>& on_gold) {
  FitSettings settings = settings_from(arguments);
  settings.request.threads = threads;
  settings.request.monitor = check_signals;
  Questions questions;
  set_arguments(question_options(questions), on_gold.value_or(Arguments{}));
  questions = questions.checked(2);
  return Model::State::fit(data, labels, settings, on_gold ? &questions : nullptr);
}

/// The package lists the distinct values of `y` itself, in NumPy's order. They get the checks of
/// classes that the library finds.
Notices check_found_classes(const Names& classes, bool ordered, int items) {
  refuse_code_lists(classes, "y", {});
  require_few_classes(count_of(classes), items, "y", {});
  Notices notices;
  if (ordered) warn_of_measurements(classes, "y", notices);
  return worded(notices, as_argument);
}

/// Empty if the model's columns have no names.
Names columns_read_by(const Model& model) {
  const Dataset& layout = model.state().quantifier().preprocessor.layout;
  if (layout.plan.header.numbered) return {};
  auto columns = column_of<Items>(layout.features, &Feature::column);
  if (layout.text_column >= 0) columns.push_back(layout.text_column);
  return pick(layout.plan.header.names, columns);
}

void bind_data(py::module_& module) {
  py::class_<Data>(module, "Data")
      .def(py::init<>())
      .def("add_numbers",
           [](Data& data, const std::string& name, const py::buffer& values) {
             data.columns.push_back({.name = name, .values = copy_of<double>(values)});
           })
      .def("add_words",
           [](Data& data, const std::string& name, Names spellings, const py::buffer& positions,
              Names order) {
             data.columns.push_back({.name = name,
                                     .values = std::move(spellings),
                                     .order = std::move(order),
                                     .positions = copy_of<int>(positions)});
           })
      .def("set_sparse", [](Data& data, const py::buffer& starts, const py::buffer& columns,
                            const py::buffer& values) {
        data.sparse = {.starts = copy_of<std::int64_t>(starts),
                       .columns = copy_of<int>(columns),
                       .values = copy_of<double>(values)};
      });
  module.def("positions_of", [](const Names& wanted, const Names& names) {
    return column_of<Items>(wanted,
                            [&](const std::string& name) { return position_of(name, names); });
  });
  module.def("gold_positions", gold_positions);
  module.def("check_found_classes", check_found_classes);
}

void bind_notices(py::module_& module) {
  py::class_<Notice>(module, "Notice")
      .def_property_readonly("text", [](const Notice& notice) { return notice.message.text(); })
      .def_property_readonly("line", [](const Notice& notice) { return notice.line(); })
      .def_property_readonly("is_plain_note", [](const Notice& notice) {
        return notice.severity == Notice::Severity::kNote;
      });
}

void bind_folds(py::module_& module) {
  py::class_<Part>(module, "Part")
      .def_readonly("fitting", &Part::fitting)
      .def_readonly("scored", &Part::scored);
  py::class_<Folds>(module, "Folds")
      .def_readonly("classes", &Folds::classes)
      .def_readonly("labels", &Folds::labels)
      .def_readonly("parts", &Folds::parts);
  module.def("folds_of",
             [](const Names& labels, const Names& groups, const Arguments& arguments, int count) {
               return folds_of(labels, groups, settings_from(arguments), count);
             });
  module.def("takes_sparse", [](const Arguments& arguments) {
    return takes_sparse(settings_from(arguments).request);
  });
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
  py::class_<Classified>(module, "Classified")
      .def(py::init([](std::size_t width, const py::buffer& values) {
        return Classified{width, copy_of<double>(values)};
      }))
      .def_readonly("width", &Classified::width)
      .def("values", [](const Classified& rows) { return raw_bytes(rows.values); });
  py::class_<Model>(module, "Model")
      .def_static("fit", &fit_interruptibly, WithoutGil())
      .def("estimate", &Model::estimate, WithoutGil())
      .def("classify", &Model::classify, WithoutGil())
      .def("classify_from_members", &Model::classify_from_members, WithoutGil())
      .def("aggregate", &Model::aggregate, WithoutGil())
      .def_static("load", &Model::load)
      .def("save", &Model::save)
      .def("classes", &Model::classes)
      .def("columns", columns_read_by)
      .def("code_separator",
           [](const Model& model) {
             const Quantifier& own = model.state().quantifier();
             return own.by_label.empty() ? "" : own.coding.separator;
           })
      .def("description", &Model::description)
      .def("notices",
           [](const Model& model) { return worded(model.state().notices(), as_argument); })
      .def(py::pickle([](const Model& model) { return py::bytes(model.to_bytes()); },
                      [](const py::bytes& bytes) { return Model::from_bytes(bytes); }));
}

/// Paths and arguments come as bytes, since they need not be UTF-8.
void bind_process(py::module_& module) {
  module.def("set_interpreter", [](std::string path) { default_interpreter() = std::move(path); });
  module.def("set_font", [](std::string path) { figure::font_file() = std::move(path); });
  module.def("main", [](const Names& arguments) {
    std::vector<const char*> words{"ordq"};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    return cli::main(count_of(words), words.data());
  });
}

}  // namespace
}  // namespace ordq::api

PYBIND11_MODULE(_core, module) {
  pybind11::register_local_exception_translator(ordq::api::raise_value_error);
  if (const pybind11::object own = pybind11::module_::import("sys").attr("executable");
      pybind11::bool_(own))
    ordq::default_interpreter() = own.cast<std::string>();
  ordq::api::bind_options(module);
  ordq::api::bind_data(module);
  ordq::api::bind_notices(module);
  ordq::api::bind_folds(module);
  ordq::api::bind_model(module);
  ordq::api::bind_findings(module);
  ordq::api::bind_picking(module);
  ordq::api::bind_studies(module);
  ordq::api::bind_unfolding(module);
  ordq::api::bind_process(module);
  module.def("version", ordq::version);
}
