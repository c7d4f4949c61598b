#include "core/record.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "core/archive.hpp"

namespace ordq {
namespace {

template <class Values>
Array column(Values values) {
  return {.shape = {std::ssize(values)}, .values = std::move(values)};
}

template <class Values>
const Values& values_of(const Array& array, const std::string& path) {
  const Values* values = std::get_if<Values>(&array.values);
  if (values == nullptr) throw std::runtime_error(fmt::format("`{}` has the wrong type", path));
  return *values;
}

}  // namespace

void Record::set(const std::string& path, Array array) { arrays_[path] = std::move(array); }

void Record::set(const std::string& path, double value) {
  set(path, Array{.shape = {}, .values = Reals{value}});
}

void Record::set(const std::string& path, std::string value) {
  set(path, Array{.shape = {}, .values = Names{std::move(value)}});
}

void Record::set(const std::string& path, Reals values) { set(path, column(std::move(values))); }

void Record::set(const std::string& path, const std::vector<int>& values) {
  set(path, column(Integers(values.begin(), values.end())));
}

void Record::set(const std::string& path, Names values) { set(path, column(std::move(values))); }

void Record::set(const std::string& path, const Matrix& values) {
  set(path, Array{.shape = {values.rows(), values.cols()},
                  .values = Reals(values.data(), values.data() + values.size())});
}

void Record::set(const std::string& path, Record branch) {
  for (auto& [name, array] : branch.arrays_)
    set(fmt::format("{}/{}", path, name), std::move(array));
}

const Array& Record::array(const std::string& path) const {
  const auto found = arrays_.find(path);
  if (found == arrays_.end()) throw std::runtime_error(fmt::format("`{}` is missing", path));
  return found->second;
}

const Reals& Record::reals(const std::string& path) const {
  return values_of<Reals>(array(path), path);
}

const Integers& Record::integers(const std::string& path) const {
  return values_of<Integers>(array(path), path);
}

const Names& Record::texts(const std::string& path) const {
  return values_of<Names>(array(path), path);
}

std::vector<int> Record::ints(const std::string& path) const {
  const Integers& values = integers(path);
  return {values.begin(), values.end()};
}

Matrix Record::matrix(const std::string& path) const {
  const Shape& shape = array(path).shape;
  if (shape.size() != 2) throw std::runtime_error(fmt::format("`{}` is not a matrix", path));
  return Eigen::Map<const Matrix>(reals(path).data(), shape[0], shape[1]);
}

Record Record::branch(const std::string& path) const {
  const std::string prefix = path + '/';
  Record branch;
  for (auto entry = arrays_.lower_bound(prefix);
       entry != arrays_.end() && entry->first.starts_with(prefix); ++entry) {
    branch.set(entry->first.substr(prefix.size()), entry->second);
  }
  return branch;
}

Record Record::take(const std::string& path) {
  const std::string prefix = path + '/';
  Record branch;
  for (auto entry = arrays_.lower_bound(prefix);
       entry != arrays_.end() && entry->first.starts_with(prefix); entry = arrays_.erase(entry)) {
    branch.set(entry->first.substr(prefix.size()), std::move(entry->second));
  }
  return branch;
}

Bytes pack(const Record& record) { return to_bytes(record); }

Record unpack(const Bytes& bytes) {
  Record record;
  from_bytes(bytes, record);
  return record;
}

}  // namespace ordq
