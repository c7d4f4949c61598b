#include <atomic>
#include <thread>

#include "core/memo.hpp"
#include "core/parallel.hpp"
#include "core/record.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("a key depends on its parts, their order and their borders") {
  CHECK(Key().with("a", 1) == Key().with("a").with(1));
  CHECK(Key().with("a", 1) != Key().with(1, "a"));
  CHECK(Key().with("ab", "c") != Key().with("a", "bc"));
  CHECK(Key().with(0.25) != Key().with(0.334));
}

TEST_CASE("the generator gives SplitMix64's published stream") {
  Rng rng(std::uint64_t{0});
  CHECK(rng.next() == 0xe220a8397b1dcdafU);
  CHECK(rng.next() == 0x6e789e6aa1b965f4U);
}

TEST_CASE("a shuffle makes every order equally likely") {
  Rng rng(std::uint64_t{1});
  std::map<Items, int> seen;
  for (int i = 0; i < 6000; ++i) {
    Items order{0, 1, 2};
    rng.shuffle(order);
    ++seen[order];
  }
  CHECK(seen.size() == 6);
  for (const auto& [order, count] : seen) CHECK(std::abs(count - 1000) < 100);
}

TEST_CASE("a record survives packing, and names what it lacks") {
  Rng rng(std::uint64_t{2});
  const Matrix weights = random_matrix(rng, 3, 2);
  Record inner;
  inner.set("weights", weights);
  inner.set("names", Names{"é", ""});
  Record outer;
  outer.set("fold/1", inner);
  outer.set("fold/10", 7);
  const Record copy = unpack(pack(outer));
  CHECK(largest_gap(copy.branch("fold/1").matrix("weights"), weights) == 0);
  CHECK(copy.branch("fold/1").arrays().size() == 2);
  CHECK(copy.texts("fold/1/names").front() == "é");
  CHECK(copy.integer("fold/10") == 7);
  CHECK_THROWS_WITH(static_cast<void>(copy.reals("absent")), "`absent` is missing");
  CHECK_THROWS_WITH(static_cast<void>(copy.reals("fold/10")), "`fold/10` has the wrong type");
}

TEST_CASE("packing keeps every bit of a number, and stores small ones in few bytes") {
  for (const int bits : {7, 8, 15, 16, 31, 32, 62}) {
    const std::int64_t edge = std::int64_t{1} << bits;
    for (const std::int64_t value : {edge - 1, edge, -edge, -edge - 1}) {
      Record record;
      record.set("n", value);
      CHECK(unpack(pack(record)).integer("n") == value);
    }
  }
  Record record;
  const Reals reals{0.0, -0.0, 1, 2, NAN, 1 + 1e-15, 0, 5e-324};
  record.set("x", reals);
  CHECK(Key().with(unpack(pack(record)).reals("x")) == Key().with(reals));
  CHECK(std::signbit(unpack(pack(record)).reals("x")[1]));
  record.set("ones", Reals(1000, 1));
  record.set("small", std::vector(1000, -1));
  CHECK(pack(record).size() < 2500);
}

TEST_CASE("a parameter takes only values of its type and range") {
  const Param share = real_param("share", 0.5, {.low = 0, .high = 1, .open_high = true});
  CHECK((share.accept(std::int64_t{0}) == Value(0.0)));
  CHECK_FALSE(share.accept(1.0));
  CHECK_FALSE(share.accept(std::nan("")));
  CHECK_FALSE(share.accept(true));
  const Param count = integer_param("count", 1, {.low = 1, .high = 1e6});
  CHECK((count.accept(1e3) == Value(std::int64_t{1000})));
  CHECK_FALSE(count.accept(1.5));
  CHECK((choice_param("kind", {"gini"}).accept(std::string("Gini")) == Value(std::string("gini"))));
}

TEST_CASE("writing out a default does not change a setting's identity") {
  const ParamTable table{real_param("C", 1, kPositive), real_param("tol", 0.1, kPositive)};
  CHECK(identity(table, params_from(table, "C=2 tol=0.1")) == "C=2");
}

TEST_CASE("an unknown name gets the nearest known one, if one is near") {
  CHECK_CONTAINS(suggest("tolerence", {"max_iter", "tolerance"}, "keys:"), "write `tolerance`");
  CHECK_CONTAINS(suggest("tolerance", {"max_iter", "tol"}, "keys:"), "write `tol`");
  CHECK(suggest("zebra", {"C", "tol"}, "keys:") == "keys: `C` and `tol`");
  CHECK(casefold("  Très\u00a0 BON ") == casefold("tre\u0300s bon"));
}

TEST_CASE("an error shows file, line, the marked text and the fix") {
  const InputError error(
      "no such key", {.file = "a.toml", .line = 14, .column = 3, .width = 2, .excerpt = "  ab = 1"},
      "write `a`");
  CHECK(std::string(error.what()) ==
        "error: no such key\n  --> a.toml:14:3\n   |\n14 |   ab = 1\n   |   ^^\nhelp: write `a`\n");
}

TEST_CASE("threads that share a memo make each value once, and it forgets the oldest") {
  const Memo<int, int> memo(2);
  std::atomic<int> made = 0;
  const auto get = [&](int name) { return *memo.get(name, [&] { return ++made; }); };
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) thread = std::jthread([&] { get(0); });
  }
  CHECK(made == 1);
  CHECK(get(1) == 2);
  CHECK(get(0) == 1);
  CHECK(get(2) == 3);
  CHECK(get(0) == 1);
  CHECK(get(1) == 4);
}

TEST_CASE("threads do each number once, and throw the failure that one thread would meet") {
  std::vector<int> visits(500);
  CHECK(for_each_number(500, 8, [&](int number) { ++visits[number]; }));
  CHECK(visits == std::vector(500, 1));
  const auto fail_from_100 = [](int number) {
    if (number >= 100) throw std::runtime_error(std::to_string(number));
  };
  CHECK_THROWS_WITH(for_each_number(500, 8, fail_from_100), "100");
}

TEST_CASE("a hint names a misspelt or shortened word, and never another one") {
  const Names known{"md", "ae", "sld", "max", "pacc", "regularizer", "validation"};
  const auto hint = [&](const char* word) { return suggest(word, known, "").substr(0, 10); };
  for (const char* unrelated : {"mse", "f1", "svd", "knn", "r2", "maximum-likelihood"})
    CHECK_FALSE_MESSAGE(hint(unrelated).starts_with("write"), unrelated);
  CHECK(hint("sdl") == "write `sld");
  CHECK(hint("P_ACC") == "write `pac");
  CHECK(hint("regulariser") == "write `reg");
  CHECK(hint("valid") == "write `val");
}

}  // namespace ordq::testing
