#include "support/support.hpp"
#include "workflow/grid.hpp"

namespace ordq::testing {
namespace {

Job job_with(const std::string& more, const Names& overrides = {}) {
  return parse_job("[data]\npath = 'a.csv'\nlabel = 'y'\n" + more, "jobs/a.toml", overrides);
}

Grid grid_of(const Job& job) { return expand_grid(job, {.ordered = true, .classes = 3}); }

}  // namespace

TEST_CASE("a job has defaults, keeps its order, and reads back from its resolved form") {
  const Job job = job_with(R"(cuts = [1, 2.5]
[classifiers.tree]
max_depth = [2, 3]
[classifiers."deep \"one\""]
classifier = "tree"
[methods.sld]
[methods."50%_a&b"]
method = "ibu"
cells = [0, 9]
classifiers = ["tree"]
[methods.acc]
holdout = -0.0
per_classifier = true)");
  CHECK(job.name == "a");

  const Grid grid = grid_of(job);
  CHECK(names_of(grid.rows) == Names{"sld", "50%_a&b", "acc/tree", "acc/deep \"one\""});
  CHECK(grid.rows[1].trials.size() == 3);  // The cell tree ignores the classifiers.
  CHECK(grid.trials[grid.rows[1].trials[0]].params().real("holdout") == 0.334);
  CHECK(grid.trials[grid.rows[1].trials[1]].params().real("holdout") == 0);

  const Job again = parse_job(to_toml(job), "other.toml");
  CHECK(to_toml(again) == to_toml(job));
  const Grid same = grid_of(again);
  REQUIRE(same.trials.size() == grid.trials.size());
  for (std::size_t i = 0; i < grid.trials.size(); ++i)
    CHECK(same.trials[i].key == grid.trials[i].key);
}

TEST_CASE("every key of a job keeps its value when the job is written and read back") {
  const Job job = job_with(R"(group = "week"
time = "week"
weight = "w"
split = "leave-one-group-out"
train = 0.6
train_subset = 50
train_prevalences = [0.5, 0.5]
label_noise = 0.1
bins = { count = 2, from = 0, to = 1, outside = "drop" }
[samples]
size = "pool"
protocols = ["app-oq", "grid", "natural"]
app_oq_share = 0.3
gold = 7
margin = 0.1
grid_points = 3
min_size = 4
test = 9
[select]
measure = ["ae", "mse"]
[methods.default]
method = "fit"
use_groups = true
[methods.sld]
estimate = { pooling = "groups", interval = true, target = "rows" })",
                           {"seed=0"});
  const std::string text = to_toml(job);
  for (const char* line : {"seed = 0",
                           R"(time = "week")",
                           R"(weight = "w")",
                           R"(split = "leave-one-group-out")",
                           "train = 0.6",
                           "train_subset = 50",
                           "train_prevalences = [0.5, 0.5]",
                           "label_noise = 0.1",
                           "from = 0",
                           R"(outside = "drop")",
                           R"(size = "pool")",
                           "app_oq_share = 0.3",
                           "gold = 7",
                           "margin = 0.1",
                           "grid_points = 3",
                           "min_size = 4",
                           "test = 9",
                           R"(measure = ["ae", "mse"])",
                           R"(method = "fit")",
                           "use_groups = true",
                           R"(pooling = "groups")",
                           "intervals = true",
                           R"(target = "rows")"})
    CHECK_CONTAINS(text, '\n' + std::string(line) + '\n');
  CHECK(to_toml(parse_job(text, "other.toml")) == text);
}

TEST_CASE("overrides set, add and need no quotes") {
  const Job job =
      job_with("[methods.sld]\n", {"samples.test=7", "name=my study", "methods.cc={}",
                                   "select.measure=[rnod, AE]", "classifiers.lr.C=[1,2]"});
  CHECK(job.samples.stages.test.count == 7);
  CHECK(job.name == "my study");
  CHECK(names_of(job.methods) == Names{"sld", "cc"});
  CHECK(names_of(job.selection) == Names{"rnod", "ae"});
  CHECK(grid_of(job).models.size() == 2);
  CHECK_CONTAINS(refusal([] { job_with("[methods.sld]\n", {"samples.tset=7"}); }),
                 "--> --set samples.tset=7\nhelp: write `test`");
  CHECK_CONTAINS(refusal([] { job_with("[methods.sld]\n", {"seed"}); }), "needs KEY=VALUE");
  CHECK_CONTAINS(refusal([] { job_with("[methods.sld]\n", {"data.label=4"}); }), "header = false");
}

TEST_CASE("a bad job is refused with its place and a fix") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[methods.sld]\nmax_itr = 3", "a.toml:5:1\n"},
      {"[methods.sld]\nmax_itr = 3", "write `max_iter`"},
      {"[methods.sdl]", "write `sld`"},
      {"[methods.cc]\nholdout = 0.2", "has no key `holdout`"},
      {"[methods.acc]\nholdout = [0.5, 1]", "a.toml:5:17\n"},
      {"[methods.acc]\nholdout = 0.5\nfolds = 3", "exclude each other"},
      {"[methods.ibu]\ncells = 5\nfolds = 3", "exclude each other"},
      {"[methods.acc]\nholdout = []", "is empty"},
      {"[methods.cc]\nclassifiers = ['tree']", "no [classifiers.tree]"},
      {"[methods.cc]\n[classifiers.lr]\nC = nan", "give a number above 0"},
      {"[methods.cc]\n[classifiers.lr]\nclass_weight = 'balance'", "write `balanced`"},
      {"[methods.cc]\n[samples]\ntest = 1e12", "from 1 to 1000000"},
      {"cuts = [2, 1]\n[methods.cc]", "do not ascend"},
      {"cuts = [1]\nclasses = [1, 2]\n[methods.cc]", "exclude each other"},
      {"bins = { count = 3, from = 2, to = 1 }\n[methods.cc]", "below its `to`"},
      {"[methods]\ncc = true", "must be a table"},
      {"[methods.cc", "not valid TOML"},
      {"", "no method"}};
  for (const auto& [text, message] : cases)
    CHECK_CONTAINS(refusal([&input = text] { job_with(input); }), message);
}

TEST_CASE("all problems are reported together, and a huge grid is refused before it is built") {
  const std::string both = refusal([] { job_with("trian = 5\n[methods.o-acc]\ntau = -1"); });
  CHECK_CONTAINS(both, "write `train`");
  CHECK_CONTAINS(both, "`tau` cannot be `-1`");
  std::string values = " = [1";
  for (int i = 2; i < 900; ++i) values += ", " + std::to_string(i);
  values += "]\n";
  CHECK_CONTAINS(
      refusal([&] {
        job_with("[methods.ibu]\ncells" + values + "order" + values + "max_iter" + values);
      }),
      "100,000 trials");
}

}  // namespace ordq::testing
