#include "cluster/world.hpp"

#include <algorithm>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/collectives/gather.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/serialization/string.hpp>
#include <list>
#include <stdexcept>

#include "core/environment.hpp"

namespace ordq {
namespace {

namespace mpi = boost::mpi;

std::size_t chunk_bytes() {
  constexpr double kLargest = 256 << 20;
  return static_cast<std::size_t>(
      std::clamp(number_in_environment("ORDQ_CHUNK_BYTES", kLargest), 1.0, kLargest));
}

/// A chunk's tag is twice its topic, plus 1 if more chunks follow.
int tag_of(Topic topic, bool more) { return 2 * static_cast<int>(topic) + (more ? 1 : 0); }

}  // namespace

struct World::State {
  struct Transfer {
    std::string bytes;
    std::list<mpi::request> chunks{};
  };

  mpi::environment environment{mpi::threading::funneled, false};
  mpi::communicator ranks;
  std::size_t chunk = chunk_bytes();
  std::list<Transfer> transfers;
};

World::World() : state_(std::make_unique<State>()) {
  if (mpi::environment::thread_level() < mpi::threading::funneled) {
    throw std::runtime_error("this MPI library does not allow threads beside its own");
  }
  mpi::broadcast(state_->ranks, state_->chunk, 0);  // Hosts may differ in their variables.
}

World::~World() = default;

int World::rank() const { return state_->ranks.rank(); }
int World::size() const { return state_->ranks.size(); }

std::string World::library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

void World::broadcast(std::string& bytes) const {
  std::size_t size = bytes.size();
  mpi::broadcast(state_->ranks, size, 0);
  bytes.resize(size);
  for (std::size_t first = 0; first < size; first += state_->chunk) {
    mpi::broadcast(state_->ranks, &bytes[first],
                   static_cast<int>(std::min(state_->chunk, size - first)), 0);
  }
}

std::vector<std::string> World::gather(const std::string& bytes) const {
  std::vector<std::string> all;
  mpi::gather(state_->ranks, bytes, all, 0);
  return all;
}

void World::send(int destination, Topic topic, std::string bytes) {
  auto& transfer = state_->transfers.emplace_back(State::Transfer{.bytes = std::move(bytes)});
  std::string_view rest = transfer.bytes;
  do {
    const std::string_view chunk = rest.substr(0, state_->chunk);
    rest.remove_prefix(chunk.size());
    transfer.chunks.push_back(state_->ranks.isend(destination, tag_of(topic, !rest.empty()),
                                                  chunk.data(), static_cast<int>(chunk.size())));
  } while (!rest.empty());
}

bool World::is_sending() const { return !state_->transfers.empty(); }

std::optional<Message> World::poll() {
  state_->transfers.remove_if([](State::Transfer& transfer) {
    while (!transfer.chunks.empty() && transfer.chunks.front().test()) transfer.chunks.pop_front();
    return transfer.chunks.empty();
  });
  // Open MPI's probe looks before it takes in new messages, so only a second one sees those.
  boost::optional<mpi::status> status = state_->ranks.iprobe();
  if (!status) status = state_->ranks.iprobe();
  if (!status) return std::nullopt;
  Message message{
      .source = status->source(), .topic = static_cast<Topic>(status->tag() / 2), .bytes = ""};
  while (true) {
    const int count = status->count<char>().value_or(0);
    const std::size_t first = message.bytes.size();
    message.bytes.resize(first + count);
    state_->ranks.recv(message.source, status->tag(), &message.bytes[first], count);
    if (status->tag() % 2 == 0) return message;
    status = state_->ranks.probe(message.source);
  }
}

void World::abort(int status) {
  mpi::environment::abort(status);
  std::_Exit(status);
}

}  // namespace ordq
