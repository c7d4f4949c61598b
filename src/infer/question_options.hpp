#pragma once

#include "core/option.hpp"
#include "infer/questions.hpp"

namespace ordq {

/// The options of `estimate` that its front ends share.
OptionTable question_options(Questions& questions);

}  // namespace ordq
