#include "support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ordq::testing {
namespace {

Names split_at(const std::string& text, char separator) {
  Names parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.emplace_back(trim(part));
  return parts;
}

}  // namespace

Vector ReferenceRow::vector(const std::string& name) const {
  const Names parts = split_at(fields.at(name), ' ');
  Vector values(parts.size());
  for (Index i = 0; i < values.size(); ++i) values[i] = std::stod(parts[i]);
  return values;
}

ReferenceRows read_reference(const std::string& name) {
  std::ifstream file(std::string(ORDQ_REFERENCE) + '/' + name);
  std::string line;
  std::getline(file, line);
  const Names header = split_at(line, ',');
  ReferenceRows rows;
  while (std::getline(file, line)) {
    const Names fields = split_at(line, ',');
    ReferenceRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) row.fields[header[i]] = fields.at(i);
  }
  if (rows.empty()) throw std::runtime_error("no rows in " + name);
  return rows;
}

Labels column_of(const ReferenceRows& rows, const std::string& name) {
  Labels values;
  for (const ReferenceRow& row : rows) values.push_back(row.integer(name));
  return values;
}

Matrix numbered_columns(const ReferenceRows& rows, const std::string& prefix) {
  int columns = 0;
  while (rows.front().fields.contains(prefix + std::to_string(columns))) ++columns;
  Matrix values(count_of(rows), columns);
  for (Index i = 0; i < values.rows(); ++i) {
    for (int j = 0; j < columns; ++j) values(i, j) = rows[i].real(prefix + std::to_string(j));
  }
  return values;
}

Params params_from(const ParamTable& table, const std::string& pairs) {
  Params given;
  for (const std::string& pair : split_at(pairs, ' ')) {
    const Names sides = split_at(pair, '=');
    const Param* param = find_named(table, sides.front());
    if (param == nullptr) continue;
    Value value = sides.at(1);
    if (std::holds_alternative<bool>(param->default_value)) {
      value = sides[1] == "true";
    } else if (param->choices.empty()) {
      value = std::stod(sides[1]);
    }
    const std::optional<Value> accepted = param->accept(value);
    if (!accepted) throw std::runtime_error("not allowed: " + pair);
    given.set(param->name, *accepted);
  }
  return with_defaults(table, given);
}

double largest_gap(const Matrix& a, const Matrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) throw std::runtime_error("shapes differ");
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

bool on_simplex(const Vector& shares) {
  return shares.minCoeff() >= 0 && std::abs(shares.sum() - 1) < 1e-12;
}

Matrix random_matrix(Rng& rng, Index rows, Index columns) {
  Matrix values(rows, columns);
  for (double& value : std::span(values.data(), values.size())) value = rng.normal();
  return values;
}

Vector random_shares(Rng& rng, Index classes) {
  const Vector values = random_matrix(rng, classes, 1).array().exp();
  return values / values.sum();
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "ordq-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace ordq::testing
