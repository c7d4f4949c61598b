

#include "api/unfolding.hpp"
#include "python/bindings.hpp"
#include "report/page/spectrum_figure.hpp"

namespace ordq::api {
namespace {

namespace py = pybind11;

/// The package makes each array contiguous, and of doubles.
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
  const auto flow_bins = given.attr("flow_bins").cast<Index>();
  require_size_limits(observed.sums.rows(), observed.sums.cols() - 2 * flow_bins, {});
  if (!given.attr("is_simulated").cast<bool>()) return detector_of(observed.sums);
  Simulation simulation = Simulation::of_size(observed.sums.rows(), observed.sums.cols());
  simulation.observed = observed;
  simulation.lost = histogram_in<Vector>(given.attr("lost"));
  simulation.fakes = histogram_in<Vector>(given.attr("fakes"));
  Detector detector = detector_of(std::move(simulation), name, notices);
  detector.flow_bins = flow_bins;
  return detector;
}

UnfoldingInputs inputs_in(const py::handle& arrays, Notices& notices) {
  const py::gil_scoped_acquire gil;
  UnfoldingInputs inputs{
      .detector = detector_in(arrays.attr("response"), "the response", notices),
      .observed = {.values = vector_in(arrays.attr("observed")).transpose(), .lines = {0}},
      .row_title = arrays.attr("row_title").cast<std::string>(),
      .edges = vector_in(arrays.attr("edges")),
      .cell_edges = vector_in(arrays.attr("cell_edges")),
      .efficiencies = vector_in(arrays.attr("efficiencies")),
      .prior = vector_in(arrays.attr("prior")),
      .background = vector_in(arrays.attr("background"))};
  for (const auto& [key, given] : arrays.attr("variations").cast<py::dict>()) {
    const auto name = key.cast<std::string>();
    inputs.variations.push_back({name, detector_in(given, "variation " + ticked(name), notices)});
  }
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
  const Interval of_counts = spectrum.counts.interval(kUsualLevel);
  const Interval of_shares = spectrum.sample.distribution.interval(kUsualLevel);
  add("counts", spectrum.counts.estimate);
  add("low", of_counts.low);
  add("high", of_counts.high);
  add("shares", spectrum.sample.shares());
  add("share_low", of_shares.low);
  add("share_high", of_shares.high);
  add("refolded", spectrum.refolding.expected);
  add("bias", spectrum.closure.bias);
  add("coverage", spectrum.closure.coverage);
  return fields;
}

/// Returns the vectors by name, the covariances by part, the chi-square, the chosen strength and
/// the notices.
py::tuple unfold_arrays(const py::object& arrays, const Arguments& arguments, int threads) {
  UnfoldOptions options{.counts = true};
  set_arguments(unfold_options(options), arguments);
  const UnfoldingWork work{
      .read_inputs = [&](Notices& notices) { return inputs_in(arrays, notices); },
      .keeps_covariance = true,
      .threads = threads,
      .monitor = check_signals};
  auto [inputs, spectra, notices] = [&] {
    const py::gil_scoped_release without_gil;
    return unfold(options, work);
  }();
  const Spectrum& spectrum = spectra.front();
  if (!options.plot.empty()) save(spectrum_figure(inputs, spectrum), options.plot);
  py::dict parts;
  for (const VarianceSource& source : spectrum.counts.sources)
    parts[py::str(source.name)] = entries_of(source.covariance);
  for (const std::string& text : spectrum.sample.warnings)
    notices.push_back(warning("the sample: " + text));
  return py::make_tuple(fields_of(spectrum), parts, spectrum.refolding.chi_square(),
                        spectrum.chosen.text(), worded(notices, as_argument));
}

}  // namespace

void bind_unfolding(py::module_& module) { module.def("unfold", unfold_arrays); }

}  // namespace ordq::api
