#include "api/unfolding.hpp"

#include "python/bindings.hpp"
#include "report/hepdata.hpp"
#include "report/page/spectrum_figure.hpp"

namespace ordq::api {
namespace {

namespace py = pybind11;

/// A text, a list of texts, or a contiguous array of doubles or of 64-bit integers, flattened.
Array flat_array_in(const py::handle& given) {
  if (py::isinstance<py::str>(given))
    return {.shape = {}, .values = Names{given.cast<std::string>()}};
  if (py::isinstance<py::list>(given))
    return {.shape = {static_cast<std::int64_t>(py::len(given))}, .values = given.cast<Names>()};
  const py::buffer_info info = given.cast<py::buffer>().request();
  const auto copied = [&]<class Number>(const Number* first) {
    return Array{.shape = {info.size}, .values = std::vector<Number>(first, first + info.size)};
  };
  return info.format == "d" ? copied(static_cast<const double*>(info.ptr))
                            : copied(static_cast<const std::int64_t*>(info.ptr));
}

/// Reads an `ordq._events.Events`, which must outlive it.
class HeldEventReader final : public TableReader {
 public:
  HeldEventReader(py::handle events, const std::string& name) : events_(events) {
    const py::gil_scoped_acquire gil;
    header_ = {.names = events.attr("names").cast<Names>(), .place = {.file = name}};
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    const py::gil_scoped_acquire gil;
    const std::string& name = header_.place.file;
    Table table;
    std::vector<ordq::Column> columns(uses.size());
    for (std::size_t j = 0; j < uses.size(); ++j) {
      if (uses[j] == CellUse::kSkip) continue;
      const Array cells = flat_array_in(events_.attr("column")(j));
      if (table.rows() == 0) table = table_of_arrays(name, cells.shape.front());
      if (cells.shape.front() != table.rows())
        throw InputError("the columns differ in length", header_.place,
                         "give each a value for every event, and NaN where it has none");
      columns[j] = column_of_array(header_.names[j], cells, 0, uses[j], name);
    }
    table.columns = std::move(columns);
    return table;
  }

 private:
  py::handle events_;
  TableHeader header_;
};

HeldInputs held_inputs_in(const py::dict& histograms, const py::dict& tables) {
  HeldInputs held;
  for (const auto& [key, fields] : histograms) {
    Record record;
    for (const auto& [path, value] : fields.cast<py::dict>())
      record.set(path.cast<std::string>(), flat_array_in(value));
    const auto name = key.cast<std::string>();
    held.histograms[name] = raw_histogram_in(record, name);
  }
  for (const auto& [key, table] : tables) {
    const auto name = key.cast<std::string>();
    held.tables[name] = [name, events = py::handle(table)] {
      return std::make_unique<HeldEventReader>(events, name);
    };
  }
  return held;
}

template <class Dense>
py::object bytes_of(const Dense& dense) {
  return raw_bytes(Reals(dense.data(), dense.data() + dense.size()));
}

py::dict vectors_of(const Spectrum& spectrum, double level) {
  const Interval of_counts = spectrum.counts.interval(level);
  const Interval of_shares = spectrum.sample.distribution.interval(level);
  py::dict vectors;
  vectors["counts"] = bytes_of(spectrum.counts.estimate);
  vectors["low"] = bytes_of(of_counts.low);
  vectors["high"] = bytes_of(of_counts.high);
  vectors["shares"] = bytes_of(spectrum.sample.shares());
  vectors["share_low"] = bytes_of(of_shares.low);
  vectors["share_high"] = bytes_of(of_shares.high);
  vectors["refolded"] = bytes_of(spectrum.refolding.expected);
  vectors["bias"] = bytes_of(spectrum.closure.bias);
  vectors["coverage"] = bytes_of(spectrum.closure.coverage);
  return vectors;
}

/// What `ordq.unfolding.spectrum_of` takes. The table has one spectrum.
py::dict fields_of(SpectrumTable table, Notices notices) {
  const Spectrum& spectrum = table.spectra.front();
  py::dict parts;
  for (const VarianceSource& source : spectrum.counts.sources)
    parts[py::str(source.name)] = bytes_of(source.covariance);
  py::dict shifts;
  for (const auto& [name, up, down] : spectrum.shifts)
    shifts[py::str(name)] = py::make_tuple(bytes_of(up), bytes_of(down));
  py::dict theories;
  for (const TheoryTest& test : spectrum.theories)
    theories[py::str(test.name)] =
        py::make_tuple(bytes_of(test.folded), test.chi_square, test.freedom, test.p_value);
  py::list edges;
  for (const TrueAxis& axis : table.grid().axes) edges.append(bytes_of(axis.reported_edges()));
  for (const std::string& text : spectrum.sample.warnings)
    notices.push_back(warning("the sample: " + text));
  py::dict fields;
  fields["vectors"] = vectors_of(spectrum, table.level);
  fields["parts"] = parts;
  fields["shifts"] = shifts;
  fields["theories"] = theories;
  fields["edges"] = edges;
  fields["titles"] = table.inputs.axes;
  fields["chi_square"] = spectrum.refolding.chi_square();
  fields["chosen"] = spectrum.chosen.text();
  fields["level"] = table.level;
  fields["statistical_only"] = spectrum.omits_bias;
  fields["messages"] = column_of<Names>(
      notices, [](const Notice& notice) { return notice.message.text(as_argument); });
  Names hepdata{hepdata_table(table)};
  table.unit = SpectrumUnit::kDensities;
  hepdata.push_back(hepdata_table(table));
  fields["hepdata"] = hepdata;
  return fields;
}

/// Returns the fields of each sample's spectrum.
py::list unfold_held(const Arguments& arguments, const py::dict& histograms, const py::dict& tables,
                     int threads) {
  UnfoldOptions options;
  options.counts = true;
  set_arguments(unfold_options(options), arguments);
  const UnfoldingWork work{.held = held_inputs_in(histograms, tables),
                           .keeps_covariance = true,
                           .threads = threads,
                           .monitor = check_signals};
  const Unfolding result = [&] {
    const py::gil_scoped_release without_gil;
    return unfold(options, work);
  }();
  py::list all;
  for (const Spectrum& spectrum : result.spectra) {
    const SpectrumTable table{.inputs = result.inputs,
                              .spectra = {&spectrum, 1},
                              .unit = SpectrumUnit::kCounts,
                              .level = options.level};
    if (all.empty() && !options.plot.empty()) save(spectrum_figure(table), options.plot);
    all.append(fields_of(table, result.notices));
  }
  return all;
}

}  // namespace

void bind_unfolding(py::module_& module) { module.def("unfold", unfold_held); }

}  // namespace ordq::api
