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

/// MPI counts bytes in an `int`, so everything travels in chunks.
class MpiWorld final : public World {
 public:
  MpiWorld() {
    if (mpi::environment::thread_level() < mpi::threading::funneled) {
      throw std::runtime_error("this MPI library does not allow threads beside its own");
    }
    mpi::broadcast(ranks_, chunk_, 0);  // Hosts may differ in their variables.
  }

  [[nodiscard]] int rank() const override { return ranks_.rank(); }
  [[nodiscard]] int size() const override { return ranks_.size(); }

  [[nodiscard]] std::vector<std::string> gather(const std::string& bytes) const override {
    std::vector<std::string> all;
    mpi::gather(ranks_, bytes, all, 0);
    return all;
  }

  void send(int destination, Topic topic, Packet packet) override {
    for (SharedBytes& bytes : packet.attachments)
      send_chunks(destination, Topic::kAttachment, std::move(bytes));
    send_chunks(destination, topic, std::make_shared<const Bytes>(std::move(packet.body)));
  }

  [[nodiscard]] bool is_transferring() const override {
    return !outgoing_.empty() || !inboxes_.empty();
  }

  std::optional<Delivery> poll() override {
    outgoing_.remove_if([](Outgoing& transfer) {
      while (!transfer.chunks.empty() && transfer.chunks.front().test())
        transfer.chunks.pop_front();
      return transfer.chunks.empty();
    });
    do {
      for (auto& [source, inbox] : inboxes_) {
        const std::optional<Topic> topic = assemble(inbox);
        if (!topic) continue;
        Delivery delivery{
            .source = source, .topic = *topic, .packet = std::exchange(inbox.packet, {})};
        if (inbox.chunks.empty()) inboxes_.erase(delivery.source);
        return delivery;
      }
    } while (receive_chunk());
    return std::nullopt;
  }

  void abort(int status) override {
    mpi::environment::abort(status);
    std::_Exit(status);
  }

 private:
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

  void send_chunks(int destination, Topic topic, SharedBytes bytes) {
    Outgoing& transfer = outgoing_.emplace_back(Outgoing{.bytes = std::move(bytes)});
    std::string_view rest = *transfer.bytes;
    do {
      const std::string_view part = rest.substr(0, chunk_);
      rest.remove_prefix(part.size());
      transfer.chunks.push_back(ranks_.isend(destination, tag_of(topic, !rest.empty()), part.data(),
                                             static_cast<int>(part.size())));
    } while (!rest.empty());
  }

  /// Starts to receive the next chunk that is announced; false if there is none.
  bool receive_chunk() {
    // Open MPI's probe looks before it takes in new messages, so only a second one sees those.
    boost::optional<mpi::status> status = ranks_.iprobe();
    if (!status) status = ranks_.iprobe();
    if (!status) return false;
    const int count = status->count<char>().value_or(0);
    IncomingChunk& part = inboxes_[status->source()].chunks.emplace_back(
        IncomingChunk{.tag = status->tag(), .bytes = Bytes(count, '\0')});
    part.request = ranks_.irecv(status->source(), part.tag, part.bytes.data(), count);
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

  mpi::environment environment_{mpi::threading::funneled, false};
  mpi::communicator ranks_;
  std::size_t chunk_ = chunk_bytes();
  std::list<Outgoing> outgoing_;
  std::map<int, Inbox> inboxes_;
};

}  // namespace

std::unique_ptr<World> start_world() { return std::make_unique<MpiWorld>(); }

std::optional<std::string> mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace ordq
