#include "python/unfolding.hpp"

#include <pybind11/stl.h>

#include "python/arguments.hpp"
#include "report/page/spectrum_figure.hpp"
#include "unfold/edges.hpp"

namespace ordq::api {
namespace {

namespace py = pybind11;

/// The package checks all shapes, and makes each array contiguous.
Matrix matrix_in(const py::handle& array) {
  const py::buffer_info info = array.cast<py::buffer>().request();
  return Matrix::Map(static_cast<const double*>(info.ptr), info.shape[0],
                     info.ndim > 1 ? info.shape[1] : 1);
}

/// Empty for None.
Vector vector_in(const py::handle& array) {
  return array.is_none() ? Vector() : Vector(matrix_in(array).col(0));
}

template <class Dense>
Histogram<Dense> histogram_in(const py::handle& histogram) {
  return {.sums = matrix_in(histogram.attr("sums")),
          .squares = matrix_in(histogram.attr("squares"))};
}

Detector detector_in(const py::handle& given, const std::string& name, Notices& notices) {
  const Histogram<Matrix> observed = histogram_in<Matrix>(given.attr("observed"));
  const auto margin = given.attr("margin").cast<Index>();
  require_size_limits(observed.sums.rows(), observed.sums.cols() - 2 * margin, {});
  if (!given.attr("is_simulated").cast<bool>()) return detector_of(observed.sums);
  Simulation simulation = Simulation::of_size(observed.sums.rows(), observed.sums.cols());
  simulation.observed = observed;
  simulation.lost = histogram_in<Vector>(given.attr("lost"));
  simulation.fakes = histogram_in<Vector>(given.attr("fakes"));
  Detector detector = detector_of(std::move(simulation), name, notices);
  detector.margin = margin;
  return detector;
}

UnfoldingInputs inputs_in(const py::handle& task, Notices& notices) {
  UnfoldingInputs inputs{
      .detector = detector_in(task.attr("response"), "the response", notices),
      .observed = {.values = vector_in(task.attr("observed")).transpose(), .lines = {0}},
      .cell_edges = vector_in(task.attr("cell_edges"))};
  for (const auto& [key, given] : task.attr("variations").cast<py::dict>()) {
    const auto name = key.cast<std::string>();
    inputs.variations.push_back({name, detector_in(given, "variation " + ticked(name), notices)});
  }
  const Vector edges = vector_in(task.attr("edges"));
  if (!task.attr("edges").is_none()) require_ascending(edges, "edges");
  apply_settings({.edges = edges,
                  .efficiencies = vector_in(task.attr("efficiencies")),
                  .background = vector_in(task.attr("background")),
                  .background_error = task.attr("background_error").cast<double>(),
                  .prior = vector_in(task.attr("prior"))},
                 inputs);
  return inputs;
}

template <class Dense>
Reals entries_of(const Dense& dense) {
  return {dense.data(), dense.data() + dense.size()};
}

py::dict fields_of(const Spectrum& spectrum) {
  py::dict fields;
  const auto add = [&](const char* name, const Vector& values) {
    fields[name] = entries_of(values);
  };
  add("counts", spectrum.counts.estimate);
  add("low", spectrum.counts.low);
  add("high", spectrum.counts.high);
  const Values shares = spectrum.values_in(SpectrumUnit::kShares, {});
  add("shares", shares.estimate);
  add("share_low", shares.low);
  add("share_high", shares.high);
  add("refolded", spectrum.refolding.expected);
  add("bias", spectrum.closure.bias);
  add("coverage", spectrum.closure.coverage);
  return fields;
}

/// Returns the vectors by name, the covariances by part, the chi-square, the chosen strength and
/// the notices.
py::tuple unfold(const py::object& task) {
  Notices notices;
  const UnfoldingInputs inputs = inputs_in(task, notices);
  const UnfoldingRequest request{
      .procedure = procedure_of({.method = task.attr("method").cast<std::string>(),
                                 .params = task.attr("params").cast<Names>(),
                                 .has_prior = !task.attr("prior").is_none(),
                                 .has_simulation = inputs.detector.is_simulated()}),
      .wishes = {.count_intervals = true, .covariance = true},
      .unit = SpectrumUnit::kCounts,
      .toys = task.attr("toys").cast<int>(),
      .threads = task.attr("threads").cast<int>(),
      .monitor = [](const Status& /*status*/) {
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      }};
  const Spectrum spectrum = [&] {
    const py::gil_scoped_release without_gil;
    return unfold_samples(inputs, request, notices).front();
  }();
  if (const auto plot = task.attr("plot").cast<std::string>(); !plot.empty())
    save(spectrum_figure(inputs, spectrum), plot);
  py::dict parts;
  for (const auto& [name, covariance] : spectrum.parts)
    parts[py::str(name)] = entries_of(covariance);
  for (const std::string& text : spectrum.sample.warnings)
    notices.push_back(warning("the sample: " + text));
  return py::make_tuple(fields_of(spectrum), parts, spectrum.refolding.chi_square(),
                        spectrum.chosen.text(), worded(notices, as_argument));
}

}  // namespace

void bind_unfolding(py::module_& module) { module.def("unfold", unfold); }

}  // namespace ordq::api
