// answers MODEL.h5 FILE.csv AGAINST: prints what the C++ interface answers, as CSV.
// test_install.py builds it against the installed library.

#include <fstream>
#include <iomanip>
#include <iostream>
#include <ordq/ordq.hpp>
#include <sstream>

namespace {

using Words = std::vector<std::string>;

ordq::api::Data read(const char* path) {
  ordq::api::Data data;
  std::ifstream file(path);
  std::string line;
  file >> line;
  std::istringstream names(line);
  for (std::string name; std::getline(names, name, ',');) data.columns.push_back({name, Words()});
  while (file >> line) {
    std::istringstream cells(line);
    for (ordq::api::Column& column : data.columns)
      std::getline(cells, std::get<Words>(column.values).emplace_back(), ',');
  }
  return data;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const auto model = ordq::api::Model::load(arguments[1]);
  const ordq::api::Data items = read(arguments[2]);
  ordq::api::Questions questions;
  questions.by = {"shop"};
  questions.time = {"week"};
  questions.weight = "w";
  questions.gold = "gold";
  questions.pooling = "Time";
  questions.target = "rows";
  questions.mean = true;
  questions.combine = {"low=1,2"};
  questions.against = arguments[3];
  questions.level = 0.9;
  questions.draws = 2;
  try {
    const ordq::api::Answers answers = model.answer(items, questions);
    std::cout << std::setprecision(17) << "sample,against,class,estimate,low,high,draw,target\n";
    for (const auto& answer : answers.differences.empty() ? answers.samples : answers.differences) {
      for (std::size_t i = 0; i < answers.quantities.size(); ++i) {
        std::cout << answer.sample << ',' << answer.against << ',' << answers.quantities[i] << ','
                  << answer.estimate[i] << ',' << answer.low[i] << ',' << answer.high[i] << ','
                  << answer.draws[1][i] << ',' << answers.target << '\n';
      }
    }
    questions.level = 90;
    static_cast<void>(model.answer(items, questions));
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what();
  }
  try {
    ordq::api::Classified cut_short = model.classify(items);
    cut_short.values.pop_back();
    static_cast<void>(model.aggregate(cut_short));
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what();
  }
}
