#include "features/tfidf.hpp"

#include "features/encoder.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("TF-IDF matches scikit-learn") {
  const Dataset data = [] {
    Notices notices;
    return load_dataset({.path = ORDQ_REFERENCE "/texts.csv", .label = "split", .text = "text"},
                        Key(), {}, notices);
  }();
  const Items training = items_by_label(data.info.labels, 2)[1];
  const TfIdf tfidf(data.rows.texts, training, {});
  Names terms;
  for (const ReferenceRow& row : read_reference("texts_vocabulary.csv")) {
    CHECK(tfidf.idf().at(terms.size()) == doctest::Approx(row.real("idf")).epsilon(1e-9));
    terms.push_back(row["term"]);
  }
  CHECK(tfidf.terms() == terms);

  Matrix expected = Matrix::Zero(data.rows.count(), count_of(terms));
  for (const ReferenceRow& row : read_reference("texts_expected.csv"))
    expected(row.integer("row"), std::ranges::find(terms, row["term"]) - terms.begin()) =
        row.real("value");
  const FeatureRows encoded =
      Encoder(data, training, {}).encode(data.rows, all_items(data.rows.count()));
  Matrix found = Matrix::Zero(expected.rows(), encoded.sparse.width);
  for (Index row = 0; row < found.rows(); ++row)
    encoded.sparse.for_each(row, [&](int column, double value) { found(row, column) = value; });
  CHECK(largest_gap(found, expected) < 1e-9);
  CHECK(encoded.dense.cols() == 0);
}

TEST_CASE("tokens are Unicode's words, in lower case") {
  CHECK(Tokeniser(kPlainWords).tokens_of("Größe—ÉTÉ, ΟΔΟΣ 東京 é x2 ½½ 🙂ok\u00a0_a") ==
        Names{"größe", "été", "οδος", "東京", "x2", "½½", "ok", "_a"});
}

TEST_CASE("terms come from the training texts alone, and pairs only if asked for") {
  const Names texts{"red fox", "red, a fox", "blue owl", "blue owl"};
  CHECK(TfIdf(texts, Items{0, 1, 2}, {.min_df = 2}).terms() == Names{"fox", "red", "red fox"});
  CHECK(TfIdf(texts, Items{0, 1, 2}, {.min_df = 2, .ngrams = 1}).terms() == Names{"fox", "red"});
  // An unknown word still parts its neighbours.
  CHECK(TfIdf(texts, Items{0, 1}, {.min_df = 2}).encode({"red big fox"}, Items{0}).columns ==
        Items{0, 1});
}

TEST_CASE("the rule for any script keeps marks, segments words and takes emoji") {
  const Tokeniser any(kAnyScript);
  CHECK(any.tokens_of("हिन्दी की भाषा") == Names{"हिन्दी", "की", "भाषा"});
  CHECK(any.tokens_of("CAFE\u0301 Café ＯＫ") == Names{"café", "café", "ok"});
  CHECK(any.tokens_of("质量很好。ภาษาไทย") == Names{"质量", "很好", "ภาษา", "ไทย"});
  CHECK(any.tokens_of("ok👍🏽❤️🇩🇪🇫🇷 a 맛") == Names{"ok", "👍", "❤", "🇩🇪", "🇫🇷", "맛"});
  CHECK(any.tokens_of("Don't stop_2 a 3.14 —") ==
        Tokeniser(kPlainWords).tokens_of("Don't stop_2 a 3.14"));
}

}  // namespace ordq::testing
