#include <zlib.h>

#include "data/duplicates.hpp"
#include "data/unlabelled.hpp"
#include "features/encoder.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

constexpr std::string_view kCleanFile =
    "size,Kind,y\n1.5,oak,1\n2,elm,2\n-0.25,oak,10\n4,red fir,2\n";

Dataset load_text(std::string_view text, DataSpec spec = {}, Notices* notices = nullptr) {
  const Scratch scratch;
  spec.path = scratch.write("data.csv", text);
  if (spec.label.empty()) spec.label = "y";
  Notices unread;
  return load_dataset(spec, Key(), {}, notices != nullptr ? *notices : unread);
}

std::string refusal_of_file(std::string_view text, const DataSpec& spec = {}) {
  return refusal([&] { load_text(text, spec); });
}

}  // namespace

TEST_CASE("a clean file gives numbers, categories and classes ordered by value") {
  const Dataset data = load_text(kCleanFile);
  CHECK(data.info.classes == Names{"1", "2", "10"});
  CHECK(data.info.labels == Labels{0, 1, 2, 1});
  CHECK(data.info.ordered);
  CHECK(data.features[1].categories == Names{"elm", "oak", "red fir"});
  CHECK(largest_gap(data.rows.values, Matrix{{1.5, 1}, {2, 0}, {-0.25, 1}, {4, 2}}) == 0);
}

TEST_CASE("files as people save them read as the clean one") {
  const Key clean = load_text(kCleanFile).info.hash;
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): the longest file takes two lines.
  for (const std::string text : {
           "size;Kind;y\n1,5;oak;1\n2;elm;2\n-0,25;oak;10\n4;red fir;2\n",
           "size\tKind\ty\r\n1.5\toak\t1\r\n2\telm\t2\r\n-.25\toak\t10\r\n4\tred fir\t2",
           "\xEF\xBB\xBFsize,Kind,y\r1.5,oak,1\r2,elm,2\r-0.25,oak,10\r4,red fir,2\r",
           "Trees, by \"size\"\n\"Draft\" copy\n,,\n SIZE , kind , Y \n\n15e-1, Oak "
           ",1.0\n+2,ELM,2\n,,\n-0.25,oak,10\n4, \"red\nfir\" ,2.00\n\n",
           "sep=;\nTarget:;y;\nsize;Kind;y\n1.5;oak;1\n2;elm;2\n-0.25;oak;10\n4;red fir;2\n",
           ",size,Kind,y\n0,1.5,oak,1\n1,2,elm,2\n2,-0.25,oak,10\n3,4,red fir,2\n",
           "size,Kind,y,\n\"1,5\",oak,1,\n2,elm,2,\n\"-0,25\",oak,10,\n4,red  fir,2,\n9,oak,NA,\n",
       }) {
    CAPTURE(text);
    CHECK(load_text(text).info.hash == clean);
  }
  // NOLINTEND(bugprone-suspicious-missing-comma)
  const DataSpec numbered{.csv = {.header = false}, .label = "3"};
  CHECK(load_text("Trees\n1,5;oak;1\n2;elm;2\n-0,25;oak;10\n4;red fir;2\n", numbered).info.hash ==
        clean);
}

TEST_CASE("a number that starts like an earlier zero keeps its value") {
  const Dataset data =
      load_text("a,b,c,d,e,y\n1,2,3,4,5,1\n0,0.5,0,05,0,2\n0.0,0.01,0.0,0.0e1,0,1\n");
  CHECK(data.rows.values.bottomRows(2) == Matrix{{0, 0.5, 0, 5, 0}, {0, 0.01, 0, 0, 0}});
}

TEST_CASE("a faulty or ambiguous file is refused at its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x,y\n1,1\n2\n", "has 1 field, but the header has 2\n"},
      {"x,y\n1,1\n2,2,2\n", "data.csv:3\n"},
      {"x,y\n1,1\n2,,\n", "has 3 fields"},
      {"t,x,y\n\"a\nb\",1,1\nc,oops,2\nd,3,1\n", "`oops` in column `x` is not a number"},
      {"t,x,y\n\"a\r\nb\",1,1\nc,oops,2\nd,3,1\n", "data.csv:4\n"},
      {"x,y\n1,1\ninf,2\n3,1\n", "`inf` in column `x`"},
      {"x,y\n1,1\n2,two\n3,2\n", "`two` in column `y`"},
      {"x,y\n$1,1\n$2,2\n", "without units"},
      {"x,y\n\"1,250\",1\n900,2\n", "may group thousands"},
      {"x;y\n1.250;1\n900;2\n", "may group thousands"},
      {"x;y\n1,5;1\n2.5;2\n", "both commas and points"},
      {"x,y\n1,1\n\"2,2\n3,1\n", "never closed"},
      {"x,y\n1,1\n\"2\"3,2\n", "follows a closing quote"},
      {"x,y\ncaf\xE9,1\nb,2\n", "not UTF-8"},
      {std::string("\xFF\xFEx\0,\0y\0", 8), "no rows"},
      {"y,x,y\n1,1,1\n", "several columns"},
      {"1,1\n2,2\n", "header = false"},
      {"x,y\n", "no rows"},
      {"x,tags,y\n\"1,683\",\"1,2\",1\n950,3,2\n", "if it means 1683"},
      {"id,x,y\na,1,1\nb,2,2\nc,3,1\nd,4,2\nTotal,10,6\n", "sums of the columns"},
      {"a,b\n1,2\n3,y\n5,6\n", "has no column `y`"},
      {"\n", "empty"},
      {"x,y\n1,1\n2,1\n", "fewer than two classes"}};
  for (const auto& [text, message] : cases) CHECK_CONTAINS(refusal_of_file(text), message);
  CHECK(load_text("x;y\n1,250;1\n900;2\n", {.csv = {.decimal = ','}}).rows.values(0, 0) == 1.25);
}

TEST_CASE("a gzipped file that spans many buffers reads whole, and a cut one is refused") {
  std::string text = "mass,note,y\r\n";
  for (int i = 0; i < 250'000; ++i)
    text += std::to_string(i) + ".5,\"a\"\"\r\nb\"," + std::to_string(i % 2) + "\r\n";
  const Scratch scratch;
  const DataSpec spec{.path = scratch.path("data.csv.gz"), .label = "y"};
  gzFile file = gzopen(spec.path.c_str(), "wb1");
  gzputs(file, text.c_str());
  gzclose(file);
  Notices notices;
  const Dataset data = load_dataset(spec, Key(), {}, notices);
  CHECK(largest_gap(data.rows.values.col(0), Vector::LinSpaced(250'000, 0.5, 249'999.5)) == 0);
  CHECK(data.features[1].categories == Names{"a\"\r\nb"});
  CHECK_CONTAINS(refusal_of_file(text + "1\r\n"), "data.csv:500002\n");
  std::filesystem::resize_file(spec.path, std::filesystem::file_size(spec.path) - 4);
  CHECK_CONTAINS(refusal([&] { load_dataset(spec, Key(), {}, notices); }), "cut short");
}

TEST_CASE("bins and cuts include their left edge, and the last bin both") {
  constexpr std::string_view kText = "x,y\n1,-1\n1,0\n1,0.1\n1,0.2\n1,0.3\n1,0.4\n1,9\n";
  const auto labels = [&](const ClassRule& rule) {
    return load_text(kText, {.classes = rule}).info.labels;
  };
  CHECK(labels({.bins = Bins{.count = 4, .from = 0, .to = 0.4}}) == Labels{0, 0, 1, 2, 3, 3, 3});
  CHECK(labels({.bins = Bins{.count = 4, .from = 0, .to = 0.4, .drop_outside = true}}) ==
        Labels{0, 1, 2, 3, 3});
  CHECK(labels({.cuts = {0.1, 0.4}}) == Labels{0, 0, 1, 1, 1, 2, 2});
  CHECK_CONTAINS(refusal_of_file(kText, {.classes = {.cuts = {2, 3}}}),
                 "no items of class `[2, 3)`");
}

TEST_CASE("words have no order unless they are listed") {
  constexpr std::string_view kText = "x,y\n1,good\n2,Fair\n3,GOOD\n";
  CHECK_FALSE(load_text(kText).info.ordered);
  const DatasetInfo info = load_text(kText, {.classes = {.classes = {"Good", "fair"}}}).info;
  CHECK(info.ordered);
  CHECK(info.labels == Labels{0, 1, 0});
  CHECK_CONTAINS(refusal_of_file(kText, {.classes = {.classes = {"good", "fare"}}}),
                 "write `fare`");
}

TEST_CASE("a row of data is never taken for the header, nor a title that names the label") {
  CHECK(load_text(",x,topic,y\n0,1,a,1\n1,2,y,2\n2,3,a,1\n").info.labels == Labels{0, 1, 0});
  CHECK(load_text(",topic,y\nr,a,u\ns,y,v\nt,a,u\n").info.labels == Labels{0, 1, 0});
  CHECK(load_text("Target,y\nx,y\n1,1\n2,2\n").info.labels == Labels{0, 1});
  CHECK(load_text("Year,2024\nx,y\n1,1\n2,2\n").info.labels == Labels{0, 1});
  CHECK(load_text("y,0,1\n1,5,6\n2,7,8\n").info.labels == Labels{0, 1});
  CHECK(load_text("1,a|b,1\n2,c|d,2\n", {.csv = {.header = false}, .label = "3"}).info.labels ==
        Labels{0, 1});
}

TEST_CASE("numbers with a placeholder or a unit never turn into categories") {
  std::string dashes = "x,y\n";
  std::string units = dashes;
  for (int i = 0; i < 60; ++i) {
    dashes += (i % 3 == 0 ? std::to_string(i) : "-") + ',' + std::to_string(i % 2) + '\n';
    units += std::to_string(i % 20) + " kg," + std::to_string(i % 2) + '\n';
  }
  CHECK_CONTAINS(refusal_of_file(dashes), "`-` in column `x`");
  CHECK_CONTAINS(refusal_of_file(units), "without units");
  CHECK(load_text(units, {.categorical = {"x"}}).info.width == 20);
}

TEST_CASE("listed classes, declared categories and groups keep their spelling") {
  const Dataset data = load_text(
      "code,land,y\n1.1,NA,1.1\n1.10,NA,1.10\n1.100,,1.20\n1.1,,1.1\n",
      {.classes = {.classes = {"1.1", "1.2", "1.10"}}, .categorical = {"code"}, .group = "land"});
  CHECK(data.info.labels == Labels{0, 2, 1, 0});
  CHECK(data.info.width == 3);
  CHECK(data.info.groups == Labels{0, 0, 1, 2});
}

TEST_CASE("an identifier is left out, and groups keep all their digits") {
  std::string text = "id,author,x,y\n";
  for (int i = 0; i < 60; ++i)
    text += "row" + std::to_string(i) + ",900719925474099300" + std::to_string(i % 3) + ",1," +
            std::to_string(i % 2) + '\n';
  Notices notices;
  const Dataset data = load_text(text, {.group = "author"}, &notices);
  CHECK(names_of(data.features) == Names{"x"});
  CHECK_CONTAINS(notices.at(0).line(), "`id` has 60 distinct values");
  CHECK(class_sizes(data.info.groups, 3) == std::vector{20, 20, 20});
  CHECK(rows_in_several_pools(data, {{0, 1, 3}, {2}}) == 2);
}

TEST_CASE("scaling and encoding come from the training rows alone") {
  const Dataset data =
      load_text("x,same,kind,y\n1,0.1,a,0\n3,0.1,b,1\n1,0.1,a,0\n3,0.1,b,0\n102,7,c,1\n,0.1,,1\n");
  const Items training{0, 1, 2, 3};
  CHECK(largest_gap(Encoder(data, training, {}).encode(data.rows, {1, 4, 5}).dense,
                    Matrix{{1, 0, 0, 1}, {100, 0, 0, 0}, {0, 0, 0, 0}}) < 1e-12);
  CHECK(largest_gap(Encoder(data, training, {.standardize = false}).encode(data.rows, {4, 5}).dense,
                    Matrix{{102, 7, 0, 0}, {2, 0.1, 0, 0}}) < 1e-12);
}

TEST_CASE("a further file is read into the features of the first") {
  const Scratch scratch;
  const Dataset data = load_text(kCleanFile);
  Notices notices;
  const Rows rows = UnlabelledReader(data, {}).read(
      scratch.write("new.csv", "KIND;size\nRed  Fir;0,5\nash;\nelm;3\n"), notices);
  CHECK(largest_gap(rows.values({0, 2}, Eigen::all), Matrix{{0.5, 2}, {3, 0}}) == 0);
  CHECK(rows.missing() == 2);

  const Dataset texts = load_text(kCleanFile, {.text = "kind"});
  CHECK(UnlabelledReader(texts, {})
            .read(scratch.write("one.csv", "Kind\n\"a, b\"\n\n\"\"\nNA\n"), notices)
            .texts == Names{"a, b", "", "NA"});
}

TEST_CASE("the files of a folder make one table, and a fault keeps its own place") {
  const Scratch scratch;
  const auto load = [&](const char* second) {
    static_cast<void>(scratch.write("0.csv", "size,Kind,y\n1.5,oak,1\n2,elm,2\n"));
    static_cast<void>(scratch.write("1.csv", second));
    Notices notices;
    return load_dataset({.path = scratch.path(""), .label = "y"}, Key(), {}, notices);
  };
  CHECK(load("y,kind,size\n10,oak,-0.25\n2,red fir,4\n").info.hash ==
        load_text(kCleanFile).info.hash);
  CHECK_CONTAINS(refusal([&] { load("y,kind,size\n10,oak,1\n2,oak,big\n"); }), "1.csv:3");
}

}  // namespace ordq::testing
