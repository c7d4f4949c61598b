#include "cluster/world.hpp"

#include <algorithm>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/collectives/gather.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/serialization/string.hpp>
#include <list>
#include <map>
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
  struct Outgoing {
    SharedBytes bytes;
    std::list<mpi::request> chunks{};
  };
  struct IncomingChunk {
    int tag;
    Bytes bytes;
    mpi::request request{};
  };
  /// What has come from one rank, and is not yet delivered.
  struct Inbox {
    std::list<IncomingChunk> chunks{};
    Packet packet{};
  };

  void send(int destination, Topic topic, SharedBytes bytes) {
    Outgoing& transfer = outgoing.emplace_back(Outgoing{.bytes = std::move(bytes)});
    std::string_view rest = *transfer.bytes;
    do {
      const std::string_view part = rest.substr(0, chunk);
      rest.remove_prefix(part.size());
      transfer.chunks.push_back(ranks.isend(destination, tag_of(topic, !rest.empty()), part.data(),
                                            static_cast<int>(part.size())));
    } while (!rest.empty());
  }

  /// Starts to receive the next chunk that is announced; false if there is none.
  bool receive_chunk() {
    // Open MPI's probe looks before it takes in new messages, so only a second one sees those.
    boost::optional<mpi::status> status = ranks.iprobe();
    if (!status) status = ranks.iprobe();
    if (!status) return false;
    const int count = status->count<char>().value_or(0);
    IncomingChunk& part = inboxes[status->source()].chunks.emplace_back(
        IncomingChunk{.tag = status->tag(), .bytes = Bytes(count, '\0')});
    part.request = ranks.irecv(status->source(), part.tag, part.bytes.data(), count);
    return true;
  }

  /// Adds the chunks that have arrived to the packet, and returns its topic once it is whole.
  static std::optional<Topic> assemble(Inbox& inbox) {
    while (!inbox.chunks.empty() && inbox.chunks.front().request.test()) {
      const int tag = inbox.chunks.front().tag;
      Bytes& body = inbox.packet.body;
      body = body.empty() ? std::move(inbox.chunks.front().bytes)
                          : std::move(body) + inbox.chunks.front().bytes;
      inbox.chunks.pop_front();
      if (tag % 2 == 1) continue;
      if (const auto topic = static_cast<Topic>(tag / 2); topic != Topic::kAttachment) return topic;
      inbox.packet.attachments.push_back(std::make_shared<const Bytes>(std::exchange(body, {})));
    }
    return std::nullopt;
  }

  mpi::environment environment{mpi::threading::funneled, false};
  mpi::communicator ranks;
  std::size_t chunk = chunk_bytes();
  std::list<Outgoing> outgoing;
  std::map<int, Inbox> inboxes;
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

std::vector<std::string> World::gather(const std::string& bytes) const {
  std::vector<std::string> all;
  mpi::gather(state_->ranks, bytes, all, 0);
  return all;
}

void World::send(int destination, Topic topic, Packet packet) {
  for (SharedBytes& bytes : packet.attachments)
    state_->send(destination, Topic::kAttachment, std::move(bytes));
  state_->send(destination, topic, std::make_shared<const Bytes>(std::move(packet.body)));
}

bool World::is_transferring() const {
  return !state_->outgoing.empty() || !state_->inboxes.empty();
}

std::optional<Delivery> World::poll() {
  state_->outgoing.remove_if([](State::Outgoing& transfer) {
    while (!transfer.chunks.empty() && transfer.chunks.front().test()) transfer.chunks.pop_front();
    return transfer.chunks.empty();
  });
  do {
    for (auto& [source, inbox] : state_->inboxes) {
      const std::optional<Topic> topic = State::assemble(inbox);
      if (!topic) continue;
      Delivery delivery{
          .source = source, .topic = *topic, .packet = std::exchange(inbox.packet, {})};
      if (inbox.chunks.empty()) state_->inboxes.erase(delivery.source);
      return delivery;
    }
  } while (state_->receive_chunk());
  return std::nullopt;
}

void World::abort(int status) {
  mpi::environment::abort(status);
  std::_Exit(status);
}

}  // namespace ordq
