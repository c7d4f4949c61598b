#pragma once

// Objects to bytes and back, through Boost.Serialization.

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/array_wrapper.hpp>
#include <boost/serialization/map.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/utility.hpp>
#include <boost/serialization/vector.hpp>
#include <optional>
#include <sstream>
#include <variant>

#include "core/record.hpp"

namespace boost::serialization {

template <class Archive>
void serialize(Archive& archive, ordq::Matrix& matrix, unsigned /*version*/) {
  ordq::Index rows = matrix.rows();
  ordq::Index columns = matrix.cols();
  archive & rows & columns;
  matrix.resize(rows, columns);
  archive& make_array(matrix.data(), matrix.size());
}

template <class Archive>
void serialize(Archive& archive, ordq::Vector& vector, unsigned /*version*/) {
  ordq::Index size = vector.size();
  archive & size;
  vector.resize(size);
  archive& make_array(vector.data(), size);
}

// Boost serialises these two only from release 1.84 on.
template <class Archive, class Held>
void serialize(Archive& archive, std::optional<Held>& optional, unsigned /*version*/) {
  bool present = optional.has_value();
  archive & present;
  if (present) archive&(optional ? *optional : optional.emplace());
}

template <class Archive, class... Held>
void serialize(Archive& archive, std::variant<Held...>& variant, unsigned /*version*/) {
  std::size_t index = variant.index();
  archive & index;
  if (index != variant.index()) variant = std::array{std::variant<Held...>(Held())...}.at(index);
  std::visit([&](auto& held) { archive & held; }, variant);
}

}  // namespace boost::serialization

namespace ordq {

using OutputArchive = boost::archive::binary_oarchive;
using InputArchive = boost::archive::binary_iarchive;

inline constexpr unsigned kArchiveFlags =
    unsigned{boost::archive::no_header} | boost::archive::no_codecvt;

template <class Write>
Bytes write_archive(const Write& write) {
  std::stringbuf buffer;
  OutputArchive archive(buffer, kArchiveFlags);
  write(archive);
  return std::move(buffer).str();
}

template <class Read>
void read_archive(const Bytes& bytes, const Read& read) {
  // Reads in place; a std::stringbuf would copy the bytes.
  struct View : std::streambuf {
    View(char* first, std::size_t size) { setg(first, first, first + size); }
  } view(const_cast<char*>(bytes.data()), bytes.size());
  InputArchive archive(view, kArchiveFlags);
  read(archive);
}

template <class... Objects>
Bytes to_bytes(const Objects&... objects) {
  return write_archive([&](OutputArchive& archive) { (archive << ... << objects); });
}

template <class... Objects>
void from_bytes(const Bytes& bytes, Objects&... objects) {
  read_archive(bytes, [&](InputArchive& archive) { (archive >> ... >> objects); });
}

}  // namespace ordq
