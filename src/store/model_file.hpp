#pragma once

#include "apply/quantifier.hpp"

namespace ordq {

inline constexpr std::string_view kModelFormat = "ordq-model";

/// Throws InputError unless a model can be written there, and at most replaces another model.
void require_model_output(const std::string& path);

void write_model(const std::string& path, const Quantifier& quantifier);

/// Throws InputError if the file is damaged, newer, or no model.
Quantifier read_model(const std::string& path);

}  // namespace ordq
