#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "core/error.hpp"
#include "core/params.hpp"
#include "core/random.hpp"
#include "core/types.hpp"

namespace ordq::testing {

/// A row of a file in tests/reference.
struct ReferenceRow {
  std::map<std::string, std::string> fields;

  const std::string& operator[](const std::string& name) const { return fields.at(name); }
  [[nodiscard]] double real(const std::string& name) const { return std::stod(fields.at(name)); }
  [[nodiscard]] int integer(const std::string& name) const { return std::stoi(fields.at(name)); }
  [[nodiscard]] Vector vector(const std::string& name) const;
};
using ReferenceRows = std::vector<ReferenceRow>;

ReferenceRows read_reference(const std::string& name);
Labels column_of(const ReferenceRows& rows, const std::string& name);
/// The columns `prefix`0, `prefix`1 and so on.
Matrix numbered_columns(const ReferenceRows& rows, const std::string& prefix);

/// Those of the `key=value` pairs that the table has, with its defaults for the rest.
Params params_from(const ParamTable& table, const std::string& pairs);

double largest_gap(const Matrix& a, const Matrix& b);
bool on_simplex(const Vector& shares);
Matrix random_matrix(Rng& rng, Index rows, Index columns);
Vector random_shares(Rng& rng, Index classes);

/// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] std::string write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path folder_;
};

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

}  // namespace ordq::testing

#define CHECK_CONTAINS(text, part) \
  CHECK_MESSAGE(std::string(text).find(part) != std::string::npos, std::string(text))
