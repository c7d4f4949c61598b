#include "worker/frame.hpp"

#include <cstring>
#include <stdexcept>

namespace ordq {
namespace {

constexpr std::size_t kWord = sizeof(std::int64_t);

std::size_t padding(std::size_t size) { return (kWord - size % kWord) % kWord; }

struct FrameWriter {
  Bytes bytes = Bytes(kWord, '\0');

  void number(std::size_t value) { bytes.append(reinterpret_cast<const char*>(&value), kWord); }
  void text(std::string_view value) {
    number(value.size());
    bytes.append(value).append(padding(value.size()), '\0');
  }
  void operator()(const Names& texts) {
    number(texts.size());
    for (const std::string& own : texts) text(own);
  }
  template <class Number>
  void operator()(const std::vector<Number>& values) {
    number(values.size());
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * kWord);
  }
};

struct FrameReader {
  std::string_view rest;

  std::string_view take(std::size_t count, std::size_t each) {
    if (count > rest.size() / each) throw std::runtime_error("Python's answer is malformed");
    const std::string_view taken = rest.substr(0, count * each);
    rest.remove_prefix(std::min(rest.size(), taken.size() + padding(taken.size())));
    return taken;
  }
  std::size_t number() {
    std::size_t value = 0;
    std::memcpy(&value, take(1, kWord).data(), kWord);
    return value;
  }
  std::string text() { return std::string(take(number(), 1)); }
  template <class Values>
  Values numbers() {
    const std::string_view bytes = take(number(), kWord);
    Values values(bytes.size() / kWord);
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
  }
  Names texts() {
    Names values;
    for (std::size_t left = number(); left > 0; --left) values.push_back(text());
    return values;
  }
};

}  // namespace

Bytes frame_of(const Record& record) {
  FrameWriter out;
  for (const auto& [path, array] : record.arrays()) {
    out.text(path);
    out.number(array.values.index());
    out(array.shape);
    std::visit(out, array.values);
  }
  const std::size_t size = out.bytes.size() - kWord;
  std::memcpy(out.bytes.data(), &size, kWord);
  return std::move(out.bytes);
}

Record record_in(std::string_view frame) {
  Record record;
  for (FrameReader in{frame}; !in.rest.empty();) {
    const std::string path = in.text();
    const std::size_t type = in.number();
    Array array{.shape = in.numbers<Shape>(), .values = {}};
    if (type == 0) array.values = in.numbers<Reals>();
    if (type == 1) array.values = in.numbers<Integers>();
    if (type > 1) array.values = in.texts();
    record.set(path, std::move(array));
  }
  return record;
}

}  // namespace ordq
