#include "report/escape.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("names stay text in CSV, LaTeX and Markdown") {
  CHECK(csv_field("[1, 2)") == "\"[1, 2)\"");
  CHECK(csv_field("5\" nail") == "\"5\"\" nail\"");
  CHECK(csv_field("=SUM(A1)") == "'=SUM(A1)");
  CHECK(csv_field("-1") == "-1");
  CHECK(latex_text("50%_a&b") == "50\\%\\_a\\&b");
  CHECK(latex_text("[\\x]--") == "{[}\\textbackslash{}x{]}-{-}");
  CHECK(markdown_text("a|<b>*") == "a\\|\\<b\\>\\*");
}

}  // namespace ordq::testing
