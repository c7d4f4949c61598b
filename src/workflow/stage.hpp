#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace ordq {

/// What samples are for: to choose the winners, or to judge them.
enum class Stage : std::uint8_t { kValidation, kTest };
inline constexpr std::array kStages{Stage::kValidation, Stage::kTest};

inline std::string name_of(Stage stage) { return stage == Stage::kTest ? "test" : "validation"; }

template <class Value>
struct ByStage {
  Value validation{};
  Value test{};

  Value& operator[](Stage stage) { return stage == Stage::kTest ? test : validation; }
  const Value& operator[](Stage stage) const { return stage == Stage::kTest ? test : validation; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & validation & test;
  }
};

}  // namespace ordq
