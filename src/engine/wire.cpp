#include "engine/wire.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace ordq {
namespace {

/// Reads or writes the parts of a packet, as its archive does.
template <class Archive>
class Codec {
 public:
  Codec(Archive& archive, std::vector<SharedBytes>& attachments)
      : archive_(archive), attachments_(attachments) {}

  void transfer(Bundle& bundle, std::string& operation) {
    archive_ & bundle.id & operation & bundle.forgotten;
    for (Bundle::Input& input : sized(bundle.inputs)) {
      archive_ & input.key & input.keeps;
      transfer(input.data);
    }
    for (Call& call : sized(bundle.calls)) {
      archive_ & call.key & call.index & call.keeps;
      transfer(call.arguments);
    }
  }

  void transfer(BundleReport& report) {
    archive_ & report.bundle;
    for (Outcome& outcome : sized(report.outcomes)) {
      archive_ & outcome.failure & outcome.seconds & outcome.setup_seconds & outcome.lacks_source;
      transfer(outcome.result);
    }
  }

 private:
  enum class Form : std::uint8_t { kEmpty, kInline, kAttached };

  template <class Part>
  std::vector<Part>& sized(std::vector<Part>& parts) {
    std::size_t count = parts.size();
    archive_ & count;
    parts.resize(count);
    return parts;
  }

  void transfer(Artifact& artifact) {
    constexpr std::size_t kMostInlineBytes = 32'768;
    Form form = Form::kEmpty;
    if constexpr (Archive::is_saving::value) {
      const SharedBytes bytes = artifact.empty() ? nullptr : artifact.bytes();
      if (bytes) form = bytes->size() > kMostInlineBytes ? Form::kAttached : Form::kInline;
      archive_ << form;
      if (form == Form::kInline) archive_ << *bytes;
      if (form == Form::kAttached) attachments_.push_back(bytes);
    } else {
      archive_ >> form;
      if (form == Form::kAttached) artifact = Artifact::of_bytes(attachments_.at(read_++));
      if (form != Form::kInline) return;
      Bytes bytes;
      archive_ >> bytes;
      artifact = Artifact::of_bytes(std::move(bytes));
    }
  }

  Archive& archive_;
  std::vector<SharedBytes>& attachments_;
  std::size_t read_ = 0;
};

template <class... Parts>
Packet to_packet(Parts&... parts) {
  Packet packet;
  packet.body = write_archive(
      [&](OutputArchive& archive) { Codec(archive, packet.attachments).transfer(parts...); });
  return packet;
}

template <class... Parts>
void from_packet(Packet& packet, Parts&... parts) {
  read_archive(packet.body, [&](InputArchive& archive) {
    Codec(archive, packet.attachments).transfer(parts...);
  });
}

}  // namespace

Packet pack_bundle(Bundle bundle) {
  std::string operation(bundle.operation->name);
  return to_packet(bundle, operation);
}

Bundle unpack_bundle(Packet packet, Operations operations) {
  Bundle bundle;
  std::string name;
  from_packet(packet, bundle, name);
  const auto found = std::ranges::find(operations, name, &Operation::name);
  if (found == operations.end()) throw std::runtime_error("there is no operation " + ticked(name));
  bundle.operation = *found;
  return bundle;
}

Packet pack_report(BundleReport report) { return to_packet(report); }

BundleReport unpack_report(Packet packet) {
  BundleReport report;
  from_packet(packet, report);
  return report;
}

}  // namespace ordq
