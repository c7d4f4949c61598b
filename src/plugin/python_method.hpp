#pragma once

#include "plugin/plugin.hpp"

namespace ordq {

/// One setting of a plug-in method on one labelled set. It keeps references to both. Its calls run
/// in the calling thread's worker, and throw std::runtime_error if the plug-in fails.
class PythonMethod {
 public:
  PythonMethod(const Method& method, const Params& setting, const Labelled& labelled,
               const Key& seed)
      : plugin_(unpack_plugin(method.plugin)),
        setting_(setting),
        labelled_(labelled),
        seed_(seed) {}

  [[nodiscard]] Record fit() const;

  /// Something that a worker may hold for later calls, under a `fresh_name`.
  template <class Value>
  struct Named {
    Key name;
    const Value* value;
  };
  /// `fitted` is the result of `fit`. Samples are positions among the items of all `pools`.
  [[nodiscard]] std::vector<Estimate> estimate(Named<Record> fitted,
                                               Named<std::vector<Scores>> pools,
                                               std::vector<Items> samples, int block) const;

 private:
  [[nodiscard]] Record rows_of(std::span<const Scores> pools) const;
  [[nodiscard]] PythonCall fitting(std::string function) const;

  Plugin plugin_;
  const Params& setting_;
  const Labelled& labelled_;
  Key seed_;
};

}  // namespace ordq
