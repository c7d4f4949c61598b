#include "python/findings.hpp"

#include <pybind11/stl.h>

#include "api/model_state.hpp"
#include "python/arguments.hpp"
#include "python/studies.hpp"
#include "report/page/findings_page.hpp"
#include "report/shares.hpp"

namespace ordq::api {
namespace {

namespace py = pybind11;

/// Findings, with all that a report on them needs.
struct Answers {
  Model model;
  Questions questions;
  Findings findings;
  Notices notices;
};

Answers answer(const Model& model, const std::vector<const Data*>& outputs, bool of_members,
               const Data& about, const Questions& questions) {
  Notices notices;
  Findings findings = model.state().answer(outputs, of_members, about, questions, notices);
  return {.model = model,
          .questions = questions,
          .findings = std::move(findings),
          .notices = worded(notices, as_argument)};
}

/// The estimates, the low ends and the high ends, for each sample or else each difference.
py::object value_bytes(const Answers& answers) {
  Reals numbers;
  const auto add = [&](const Values& values) {
    for (const Vector* part : {&values.estimate, &values.low, &values.high})
      numbers.insert(numbers.end(), part->begin(), part->end());
  };
  const Findings& findings = answers.findings;
  for (const Difference& difference : findings.differences) add(difference.values);
  if (findings.differences.empty()) std::ranges::for_each(findings.values, add);
  return raw_bytes(numbers);
}

py::object draws_of(const Answers& answers) {
  Reals numbers;
  for_each_draw(answers.findings, answers.questions.draws,
                [&](int /*sample*/, const Matrix& draws) {
                  numbers.insert(numbers.end(), draws.data(), draws.data() + draws.size());
                });
  return raw_bytes(numbers);
}

std::string report_of(const Answers& answers) {
  const Quantifier& quantifier = answers.model.state().quantifier();
  Notices notices = answers.notices;
  std::ranges::copy(worded(quantifier.warnings, as_argument), std::back_inserter(notices));
  return findings_page(with_mean_and_changes(answers.findings, quantifier, answers.questions),
                       quantifier.recipe.text(), notices)
      .html();
}

}  // namespace

void bind_findings(py::module_& module) {
  py::class_<Questions>(module, "Questions")
      .def(py::init<>())
      .def_readwrite("by", &Questions::by)
      .def_readwrite("date_order", &Questions::date_order)
      .def_readwrite("weight", &Questions::weight)
      .def_readwrite("gold", &Questions::gold)
      .def_readwrite("pooling", &Questions::pooling)
      .def_readwrite("mean", &Questions::mean)
      .def_readwrite("combine", &Questions::combine)
      .def_readwrite("against", &Questions::against)
      .def_readwrite("intervals", &Questions::intervals)
      .def_readwrite("level", &Questions::level)
      .def_readwrite("draws", &Questions::draws)
      .def_readwrite("report", &Questions::report);
  py::class_<SampleKey>(module, "SampleKey")
      .def_readonly("name", &SampleKey::name)
      .def_readonly("values", &SampleKey::values);
  py::class_<Difference>(module, "Difference")
      .def_readonly("sample", &Difference::sample)
      .def_readonly("against", &Difference::against)
      .def_readonly("significant", &Difference::significant);
  py::class_<Answers>(module, "Answers")
      .def_readonly("notices", &Answers::notices)
      .def("quantities", [](const Answers& own) { return own.findings.quantities.names; })
      .def("keys", [](const Answers& own) { return own.findings.order.keys; })
      .def("differences", [](const Answers& own) { return own.findings.differences; })
      .def("warnings", [](const Answers& own) { return warnings_of(own.findings.samples, ""); })
      .def("values", value_bytes)
      .def("draws", draws_of)
      .def("report", report_of);
  module.def("answer", answer, py::call_guard<py::gil_scoped_release>());
}

}  // namespace ordq::api
