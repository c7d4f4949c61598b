// Reads results and models, which may be damaged, or come from anyone.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "hdf5/hdf5.hpp"
#include "hdf5/integrity.hpp"
#include "hdf5/values.hpp"

namespace ordq::hdf5 {
namespace {

constexpr std::uintmax_t kLeastObjectBytes = 32;  // Of a header, and the link to it.

class CheckingReader {
 public:
  CheckingReader(const std::string& path, bool sealed)
      : sealed_(sealed),
        file_(open_file(path)),
        members_left_(std::filesystem::file_size(path) / kLeastObjectBytes) {
    checked(H5Pset_elink_cb(links_, stop_at_external_link, &met_external_link_));
    if (!sealed_ && TextHeaps::can_check(file_)) heaps_.emplace(file_).require_all_sound();
  }

  void read(const std::string& path, Record& record) {
    const std::size_t at = path.find('@');
    const std::optional<Handle> object = open(path.substr(0, at));
    if (!object) return;
    if (at == std::string::npos) return read_object(*object, path, record);
    if (checked(H5Aexists(*object, &path[at + 1])) > 0)
      record.set(path, values_of_attribute(*object, &path[at + 1]));
  }

 private:
  static herr_t stop_at_external_link(const char* /*parent_file*/, const char* /*parent_group*/,
                                      const char* /*file*/, const char* /*object*/,
                                      unsigned* /*flags*/, hid_t /*access*/, void* met) {
    *static_cast<bool*>(met) = true;
    return -1;
  }

  /// Checks the status of a call that has followed links.
  template <class Status>
  [[nodiscard]] Status within_file(Status status) const {
    if (met_external_link_) refuse_other_file("an external link");
    return checked(status);
  }

  std::optional<Handle> open(const std::string& path) {
    // H5Lexists fails, rather than says no, if a group on the way is missing.
    for (std::size_t end = 0; end != std::string::npos && !path.empty();) {
      end = path.find('/', end + 1);
      if (within_file(H5Lexists(file_, path.substr(0, end).c_str(), links_)) == 0) return {};
    }
    return Handle(within_file(H5Oopen(file_, ('/' + path).c_str(), links_)));
  }

  void read_object(hid_t object, const std::string& path, Record& record) {
    constexpr int kDeepest = 32;
    if (H5Iget_type(object) != H5I_GROUP) return record.set(path, checked_values_of(object));
    for (const std::string& name : member_names(object)) {
      // Links may form a circle, or lead to one group in countless ways.
      if (std::ranges::count(path, '/') > kDeepest || members_left_-- == 0)
        throw Refusal("its groups nest too deeply");
      read_object(Handle(within_file(H5Oopen(object, name.c_str(), links_))),
                  fmt::format("{}/{}", path, name), record);
    }
  }

  Array checked_values_of(hid_t dataset) {
    refuse_external_values(dataset);
    require_plausible_size(dataset);
    if (!sealed_) require_every_chunk(dataset);
    if (heaps_ && heaps_->follow_references(dataset) > 0)
      throw Refusal("some of its text is missing");
    return values_of_dataset(dataset);
  }

  bool sealed_;
  Handle file_;
  std::uintmax_t members_left_;
  Handle links_{H5Pcreate(H5P_LINK_ACCESS)};
  bool met_external_link_ = false;
  std::optional<TextHeaps> heaps_;
};

}  // namespace

OwnFile::OwnFile(std::string path) : path_(std::move(path)), sealed_(has_intact_seal(path_)) {}

Record OwnFile::read(const Names& paths) const {
  return exclusively([&] {
    CheckingReader opened(path_, sealed_);
    Record record;
    for (const std::string& path : paths) naming_failures(path, [&] { opened.read(path, record); });
    return record;
  });
}

Names OwnFile::changed_datasets(const Record& record) const {
  if (sealed_) return {};
  Names attributes;
  for (const auto& [path, array] : record.arrays())
    attributes.push_back(fmt::format("{}@{}", path, kChecksumAttribute));
  const Record checksums = read(attributes);
  Names changed;
  for (const auto& [attribute, checksum] : checksums.arrays()) {
    const std::string path = attribute.substr(0, attribute.find('@'));
    const auto* written = std::get_if<Integers>(&checksum.values);
    if (written != nullptr && *written != Integers{checksum_of(record.array(path))})
      changed.push_back(path);
  }
  return changed;
}

}  // namespace ordq::hdf5
