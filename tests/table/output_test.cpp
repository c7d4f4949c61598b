#include "table/output.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("names stay text in CSV") {
  TableWriter rows({"a,b"});
  rows.add("[1, 2)", "5\" nail", "=SUM(A1)", "-1");
  CHECK(csv_text(rows.take()) == "\"a,b\"\n\"[1, 2)\"\n\"5\"\" nail\"\n'=SUM(A1)\n-1\n");
}

TEST_CASE("CSV writes each type in full, and a missing number as an empty field") {
  TableWriter rows({"text", "real", "whole", "truth"});
  rows.add("x", 0.1 + 0.2, std::int64_t{1} << 53U, true);
  rows.add("x", NAN, std::int64_t{-3}, false);
  const Table table = rows.take();
  CHECK(table.columns.front().spellings == Names{"x"});
  CHECK(csv_text(table) ==
        "text,real,whole,truth\nx,0.30000000000000004,9007199254740992,true\nx,,-3,false\n");
  CHECK(csv_text(rows.take()) == "text,real,whole,truth\n");
}

TEST_CASE("a row that lacks a cell never shifts the columns") {
  TableWriter rows({"name", "number"});
  rows.add("x");
  CHECK_THROWS_AS(rows.take(), std::logic_error);
  rows.add(1.5);
  CHECK_THROWS_AS(rows.add(2.5), std::logic_error);
}

}  // namespace ordq::testing
