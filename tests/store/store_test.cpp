#include <fcntl.h>

#include "hdf5/hdf5.hpp"
#include "store/journal.hpp"
#include "store/lock.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

std::string content_of(const std::string& path) { return File(path, O_RDONLY).read(0, 1'000'000); }

}  // namespace

TEST_CASE("arrays and attributes survive HDF5") {
  Rng rng(std::uint64_t{8});
  Record record;
  record.set("a/b/matrix", random_matrix(rng, 70'000, 2));
  record.set("a/names", Names{"größe", "", "a/b"});
  record.set("a/names@about", std::string("text"));
  record.set("empty", Reals{});
  record.set("@version", 3);
  const Scratch scratch;
  const std::string path = scratch.write("file.h5", hdf5::file_image(record));
  const Record copy = hdf5::read(path, {"a/b/matrix", "a/names", "a/names@about", "empty",
                                        "@version", "no/such/thing", "@absent"});
  CHECK((pack(copy) == pack(record)));
  CHECK_THROWS(
      hdf5::read(scratch.write("cut.h5", content_of(path).substr(0, 5000)), {"a/b/matrix"}));
}

TEST_CASE("the narrowest types change no value, also at their limits") {
  Record record;
  for (const int bits : {7, 15, 31, 62}) {
    const std::int64_t limit = std::int64_t{1} << unsigned(bits);
    for (const std::int64_t value : {-limit - 1, -limit, limit - 1, limit})
      record.set("all/" + std::to_string(value),
                 Array{.shape = {2000}, .values = Integers(2000, value)});
  }
  for (int i = 0; const double value : {0.25, 0.1, 1e-60, 1e60, HUGE_VAL})
    record.set("all/real " + std::to_string(i++), Reals(2000, value));
  Rng rng(std::uint64_t{8});
  record.set("all/singles", in_single_precision(random_matrix(rng, 100'000, 2)));
  const Bytes image = hdf5::file_image(record, hdf5::Widths::kNarrowest);
  CHECK(image.size() < 0.7 * hdf5::file_image(record).size());
  const Scratch scratch;
  CHECK((pack(hdf5::read(scratch.write("file.h5", image), {"all"})) == pack(record)));
}

TEST_CASE("an array that just exceeds a chunk takes little more room than its values") {
  Rng rng(std::uint64_t{9});
  Record record;
  record.set("noise", random_matrix(rng, 33'000, 2));
  CHECK(hdf5::file_image(record).size() < 1.05 * 66'000 * sizeof(double));
}

TEST_CASE("a journal's last record is found only while it is whole and last") {
  const Scratch scratch;
  const std::string path = scratch.path("journal");
  const Key key = Key().with("last");
  Journal journal(path, Journal::Mode::kAppend);
  CHECK(!Journal::last_payload(path, key));
  journal.append_last(key, "the end");
  CHECK(Journal::last_payload(path, key).value_or("") == "the end");
  CHECK(!Journal::last_payload(path, Key()));
  const std::string whole = content_of(path);
  for (std::size_t at = whole.find('\n') + 1; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    CHECK(!Journal::last_payload(scratch.write("damaged", damaged), key));
    CHECK(!Journal::last_payload(scratch.write("cut", whole.substr(0, at)), key));
  }
  journal.append({{.key = Key(), .payload = Artifact::of_bytes("more")}});
  CHECK(!Journal::last_payload(path, key));
}

TEST_CASE("a journal that is cut or damaged anywhere keeps the records before, and grows on") {
  const Scratch scratch;
  const std::string path = scratch.path("journal");
  const Entry first{.key = Key().with(1), .payload = Artifact::of_bytes("first")};
  const Entry second{.key = Key().with(2), .failed = true, .payload = Artifact::of_bytes("second")};
  Journal(path, Journal::Mode::kAppend).append({first});
  const std::size_t border = content_of(path).size();
  Journal(path, Journal::Mode::kAppend).append({second});
  const std::string whole = content_of(path);
  CHECK(Journal(path, Journal::Mode::kRead).state(second.key) == ResultStore::State::kFailed);

  for (std::size_t position = 0; position < whole.size(); ++position) {
    CAPTURE(position);
    std::string damaged = whole;
    damaged[position] = static_cast<char>(damaged[position] + 1);
    for (const std::string& content :
         {whole.substr(0, position), position >= border ? damaged : ""}) {
      Journal journal(scratch.write("journal", content), Journal::Mode::kAppend);
      CHECK((journal.state(first.key) == ResultStore::State::kDone) == (position >= border));
      CHECK(journal.state(second.key) == ResultStore::State::kMissing);
      journal.append({{.key = second.key, .payload = Artifact::of_bytes("again")}});
      const Journal reopened(path, Journal::Mode::kRead);
      CHECK(*reopened.payload(second.key).bytes() == "again");
      CHECK(reopened.dropped_bytes() == 0);
    }
  }
}

TEST_CASE("a journal finds small entries on both sides of a large one") {
  const Scratch scratch;
  const Names payloads{"before", std::string(3'000'000, 'x'), "after"};
  std::vector<Entry> entries;
  for (const Bytes& payload : payloads)
    entries.push_back({.key = Key().with(payload), .payload = Artifact::of_bytes(payload)});
  Journal written(scratch.path("journal"), Journal::Mode::kAppend);
  written.append(entries);
  const Journal reopened(scratch.path("journal"), Journal::Mode::kRead);
  for (const Bytes& payload : payloads) {
    CHECK((*written.payload(Key().with(payload)).bytes() == payload));
    CHECK((*reopened.payload(Key().with(payload)).bytes() == payload));
  }
}

TEST_CASE("a file that is no journal or lock is refused and left alone") {
  const Scratch scratch;
  const std::string path = scratch.write("journal", "Dear diary");
  CHECK_CONTAINS(refusal([&] { const Journal journal(path, Journal::Mode::kAppend); }),
                 "not a journal");
  CHECK_CONTAINS(refusal([&] { const Lock lock(path); }), "no readable lock");
  CHECK(content_of(path) == "Dear diary");
}

TEST_CASE("a lock keeps a second run out until it is released") {
  const Scratch scratch;
  const std::string path = scratch.path("lock");
  {
    const Lock lock(path);
    CHECK(Lock::holder(path));
    CHECK_CONTAINS(refusal([&] { const Lock second(path); }), "in use by another run");
  }
  CHECK_FALSE(std::filesystem::exists(path));
}

TEST_CASE("another host's lock holds while it is touched, and is taken over afterwards") {
  const Scratch scratch;
  const std::string path = scratch.write("lock", "node7 42 elsewhere 1\n");
  {
    const std::jthread owner([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now());
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    });
    CHECK_CONTAINS(refusal([&] { const Lock lock(path); }), "process 42 on node7");
  }
  static_cast<void>(
      scratch.write("lock.claim", "node8 43 elsewhere 1\n"));  // Died while taking over.
  const Lock lock(path, 0.1);
  CHECK(content_of(path).find("node7") == std::string::npos);
  CHECK_FALSE(std::filesystem::exists(path + ".claim"));

  static_cast<void>(scratch.write("lock", "node9 44 elsewhere 1\n"));
  for (int i = 0; i < 600 && !lock.lost(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  CHECK(lock.lost());
}

}  // namespace ordq::testing
