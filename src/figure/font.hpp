#pragma once

#include <cairo.h>

#include <string>

namespace ordq::figure {

/// The font file of PDF figures; if empty, they take the system's sans-serif font. It may be set
/// before the first is drawn.
std::string& font_file();

/// Throws std::runtime_error if the font file cannot be read.
void select_font(cairo_t* context);

}  // namespace ordq::figure
