#include <latch>

#include "core/cancellation.hpp"
#include "core/spare_cores.hpp"
#include "engine/local_engine.hpp"
#include "support/shuffling_runner.hpp"

namespace ordq::testing {
namespace {

/// Joins its inputs after its argument: "sum(a b)".
Artifact join_inputs(Inputs inputs, const Call& call) {
  std::string text = *call.arguments.bytes();
  if (text == "fault") throw std::runtime_error("no such luck");
  for (char mark = '('; const Artifact& input : inputs)
    text += std::exchange(mark, ' ') + *input.bytes();
  return Artifact::of_bytes(inputs.empty() ? text : text + ')');
}

constexpr Operation kJoin{.name = "join", .run = each_call<join_inputs>};

TaskPtr join_task(const std::string& name, std::vector<TaskPtr> inputs = {},
                  Retention retention = Retention::kSaved, int group = 0) {
  Key key = Key().with(name);
  for (const TaskPtr& input : inputs) key = key.with(input->key);
  return make_task(key,
                   {.operation = &kJoin,
                    .arguments = Artifact::of_bytes(name),
                    .retention = retention,
                    .group = group,
                    .activity = "joining",
                    .tags = {name}},
                   std::move(inputs));
}

TaskPtr text_source(const std::string& text, int group = 0) {
  return source_task(Key().with("source", text), Artifact::of_bytes(text), group);
}

Names logged_tasks(const ResultStore& store) {
  auto names = column_of<Names>(read_task_log(store),
                                [](const TaskReport& own) { return own.tags.front(); });
  std::ranges::sort(names);
  return names;
}

}  // namespace

TEST_CASE("tasks with equal keys run once, after their inputs, on any ranks") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto shared = [] {
      return join_task("shared", {text_source("x")}, Retention::kUntilUsed);
    };
    const std::array asked{
        join_task("top", {join_task("left", {shared()}), join_task("right", {shared()})})};
    MemoryStore store;
    TaskGraph graph(store);
    graph.request(asked);
    ShufflingRunner({&kJoin}, {1, 2, 1}, seed).work_through(graph);
    CHECK(*store.payload(asked[0]->key).bytes() == "top(left(shared(x)) right(shared(x)))");
    CHECK(logged_tasks(store) == Names{"left", "right", "shared", "top"});
    CHECK(store.state(shared()->key) == ResultStore::State::kMissing);
  }
}

TEST_CASE("a saved result spares its inputs, and one that was not saved is made again") {
  const TaskPtr fleeting = join_task("fleeting", {}, Retention::kUntilUsed);
  const TaskPtr saved = join_task("saved", {fleeting});
  MemoryStore store;
  for (const TaskPtr& asked :
       {saved, join_task("second", {saved}), join_task("third", {fleeting})}) {
    TaskGraph graph(store);
    graph.request({&asked, 1});
    ShufflingRunner({&kJoin}, {1}).work_through(graph);
  }
  CHECK(logged_tasks(store) == Names{"fleeting", "fleeting", "saved", "second", "third"});
  CHECK(read_task_log(store).back().run == 2);
}

TEST_CASE("a failure ends what depends on it with its cause, and nothing else") {
  const TaskPtr doomed = join_task("doomed", {join_task("fault", {}, Retention::kUntilUsed)});
  const TaskPtr sound = join_task("sound");
  MemoryStore store;
  TaskGraph graph(store);
  std::map<std::string, std::string> causes;
  graph.request({&doomed, 1}, [&](const auto& failure) {
    causes["doomed"] = failure.value_or("none");
    graph.request({&sound, 1},
                  [&](const auto& later) { causes["sound"] = later.value_or("none"); });
  });
  ShufflingRunner({&kJoin}, {2}).work_through(graph);
  CHECK(causes["doomed"] == "joining failed: no such luck");
  CHECK(causes["sound"] == "none");
  CHECK(logged_tasks(store) == Names{"fault", "sound"});
  CHECK(TaskGraph(store, TaskGraph::OldFailures::kKeep).has_ended(doomed->key));
  CHECK_FALSE(TaskGraph(store).has_ended(doomed->key));
}

TEST_CASE("a rank is sent only the inputs of its own tasks, and each of them once") {
  constexpr int kGroups = 4;
  std::vector<TaskPtr> asked;
  for (int number = 0; number < 10 * kGroups; ++number) {
    const int group = number % kGroups;
    asked.push_back(join_task(std::to_string(number), {text_source(std::to_string(group), group)},
                              Retention::kSaved, group));
  }
  asked.push_back(join_task("lone", {text_source("rare")}));
  MemoryStore store;
  TaskGraph graph(store);
  graph.request(asked);
  ShufflingRunner runner({&kJoin}, {1, 1, 1});
  runner.work_through(graph);
  int holders = 0;
  for (const std::vector<Key>& keys : runner.received) {
    CHECK(std::set(keys.begin(), keys.end()).size() == keys.size());
    holders += static_cast<int>(std::ranges::count(keys, text_source("rare")->key));
  }
  CHECK(holders == 1);
}

TEST_CASE("a large input travels beside its bundle, and an unknown operation is refused") {
  const Bytes large(100'000, 'x');
  const Bundle bundle{
      .operation = &kJoin,
      .inputs = {{.data = Artifact::of_bytes("small")}, {.data = Artifact::of_bytes(large)}}};
  const Packet packet = pack_bundle(bundle);
  CHECK(packet.body.size() < 1000);
  const Bundle copy = unpack_bundle(packet, std::array{&kJoin});
  CHECK(*copy.inputs[0].data.bytes() == "small");
  CHECK((*copy.inputs[1].data.bytes() == large));
  CHECK_THROWS_WITH(unpack_bundle(packet, {}), "there is no operation `join`");
}

TEST_CASE("a task may borrow the cores of the workers that have none") {
  LocalEngine engine(3, {});
  const auto count_spare = [] {
    while (*spare_cores() < 2) std::this_thread::yield();  // The others may not have started yet.
    return spare_cores()->load();
  };
  for (int task = 0; task < 5; ++task) CHECK(engine.call("counting", count_spare) == 2);
}

TEST_CASE("a monitor that throws ends the wait at once, and cancels the running task") {
  const auto cancelled = std::make_shared<std::latch>(1);
  const auto started = std::make_shared<std::atomic<bool>>(false);
  const auto run = [&] {
    LocalEngine engine(1, [&](const Status& status) {
      if (*started) throw std::runtime_error(std::string(status.phase));
    });
    engine.call("waiting", [cancelled, started] {
      *started = true;
      while (!cancellation_token().stop_requested()) std::this_thread::yield();
      cancelled->count_down();
    });
  };
  CHECK_THROWS_WITH(run(), "waiting");
  cancelled->wait();
}

}  // namespace ordq::testing
