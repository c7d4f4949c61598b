#include "figure/font.hpp"

#include <cairo-ft.h>

#include <stdexcept>

namespace ordq::figure {
namespace {

/// It is never freed, since cairo's caches refer to it.
cairo_font_face_t* load_font(const std::string& path) {
  FT_Library library = nullptr;
  FT_Face face = nullptr;
  if (FT_Init_FreeType(&library) != 0 || FT_New_Face(library, path.c_str(), 0, &face) != 0)
    throw std::runtime_error("cannot read the font " + path);
  return cairo_ft_font_face_create_for_ft_face(face, 0);
}

}  // namespace

std::string& font_file() {
  static std::string path;
  return path;
}

void select_font(cairo_t* context) {
  if (font_file().empty()) {
    return cairo_select_font_face(context, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                                  CAIRO_FONT_WEIGHT_NORMAL);
  }
  static cairo_font_face_t* const font = load_font(font_file());
  cairo_set_font_face(context, font);
}

}  // namespace ordq::figure
