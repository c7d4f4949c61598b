#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/text.hpp"
#include "core/types.hpp"

namespace ordq {

using Shape = std::vector<std::int64_t>;
using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

/// Values in row-major order. An empty shape is a scalar.
struct Array {
  Shape shape;
  std::variant<Reals, Integers, Names> values;

  /// For the archives of core/archive.hpp.
  template <class Archive>
  void serialize(Archive& archive, unsigned version);
};

/// A tree of named arrays, addressed by paths such as "folds/0/weights". It is the one form in
/// which state travels: between ranks, into the journal and into HDF5.
/// A getter throws std::runtime_error if the path is absent or holds another type.
class Record {
 public:
  void set(const std::string& path, Array array);
  void set(const std::string& path, double value);
  void set(const std::string& path, std::integral auto value) {
    set(path, Array{.shape = {}, .values = Integers{static_cast<std::int64_t>(value)}});
  }
  void set(const std::string& path, std::string value);
  void set(const std::string& path, Reals values);
  void set(const std::string& path, const std::vector<int>& values);
  void set(const std::string& path, Names values);
  void set(const std::string& path, const Matrix& values);
  void set(const std::string& path, Record branch);
  /// Adds the arrays whose paths it lacks.
  void merge(Record other) { arrays_.merge(other.arrays_); }

  [[nodiscard]] bool has(const std::string& path) const { return arrays_.contains(path); }
  [[nodiscard]] const Array& array(const std::string& path) const;
  [[nodiscard]] const Reals& reals(const std::string& path) const;
  [[nodiscard]] const Integers& integers(const std::string& path) const;
  [[nodiscard]] const Names& texts(const std::string& path) const;
  [[nodiscard]] std::int64_t integer(const std::string& path) const { return integers(path).at(0); }
  [[nodiscard]] const std::string& text(const std::string& path) const { return texts(path).at(0); }
  [[nodiscard]] std::vector<int> ints(const std::string& path) const;
  [[nodiscard]] Matrix matrix(const std::string& path) const;
  [[nodiscard]] Record branch(const std::string& path) const;
  /// The same, moved out of this record.
  Record take(const std::string& path);

  [[nodiscard]] const std::map<std::string, Array>& arrays() const { return arrays_; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & arrays_;
  }

 private:
  std::map<std::string, Array> arrays_;
};

/// One field of each entry, as a column of `Values`.
template <class Values, class Entries, class Field>
Values column_of(const Entries& entries, Field field) {
  Values values;
  values.reserve(entries.size());
  for (const auto& entry : entries) values.emplace_back(std::invoke(field, entry));
  return values;
}

using Bytes = std::string;

Bytes pack(const Record& record);
Record unpack(const Bytes& bytes);

}  // namespace ordq
