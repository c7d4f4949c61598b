// Prints shares of the class `high` that the C++ interface gives, a case on each line.
// test_install.py builds it against the installed library.

#include <iostream>
#include <ordq/ordq.hpp>

namespace {

using ordq::api::Data;
using ordq::api::Model;
using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

Words alternating(const std::string& low, const std::string& high) {
  Words words;
  for (int i = 0; i < 50; ++i) words.insert(words.end(), {low, high});
  return words;
}

ordq::api::Options counting() {
  ordq::api::Options options;
  options.method = "cc";
  options.classes = {"low", "high"};
  return options;
}

void print(const std::string& name, const ordq::api::Answers& answers) {
  std::cout << name << ':';
  for (const ordq::api::Answer& answer : answers.samples) std::cout << ' ' << answer.estimate[1];
  std::cout << '\n';
}

void use_predictions() {
  const Words labels = alternating("low", "high");
  ordq::api::Options options = counting();
  options.predictions = true;
  const Model model = Model::fit({{{"guess", labels}}}, labels, options);
  const Data first{{{"guess", Words{"high", "high", "high", "low", "low", "low", "low", "high"}}}};
  const Data second{{{"guess", Words{"high", "low", "low", "low", "low", "low", "low", "high"}}}};
  const Data about{{{"shop", Words{"n", "n", "n", "n", "s", "s", "s", "s"}}}};
  ordq::api::Questions questions;
  std::cout << "members of all: " << model.estimate_from_members({first, second}).estimate[1] << ' '
            << model.answer_from_members({first, second}, questions, {}).samples[0].estimate[1]
            << '\n';
  questions.by = {"shop"};
  print("members by shop", model.answer_from_members({first, second}, questions, about));

  Data weighted = first;
  weighted.columns.push_back({"w", Numbers{1, 1, 1, 3, 1, 1, 1, 1}});
  questions.weight = "w";
  print("columns from both", model.answer(weighted, questions, about));
}

void use_text() {
  const Data labelled{{{"text", alternating("so so 😡", "so so 😀")}}};
  const Data items{{{"text", Words{"so so 😡", "so so 😡", "so so 😡", "so so 😀"}}}};
  const Words labels = alternating("low", "high");
  ordq::api::Options options = counting();
  options.text = "text";
  for (const char* tokens : {"unicode", "plain"}) {
    options.tokens = tokens;
    print(tokens, Model::fit(labelled, labels, options).answer(items, {}));
  }
  options.tfidf = false;
  try {
    Model::fit(labelled, labels, options);
  } catch (const std::invalid_argument& error) {
    const std::string report = error.what();
    std::cout << "tfidf: " << report.substr(0, report.find('\n')) << '\n';
  }
}

}  // namespace

int main() {
  use_predictions();
  use_text();
}
