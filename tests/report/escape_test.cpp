#include "report/tables.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("names stay text in LaTeX and Markdown") {
  CHECK(latex_text("50%_a&b") == "50\\%\\_a\\&b");
  CHECK(latex_text("[\\x]--") == "{[}\\textbackslash{}x{]}-{-}");
  CHECK(markdown_text("a|<b>*") == "a\\|\\<b\\>\\*");
}

}  // namespace ordq::testing
