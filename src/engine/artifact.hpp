#pragma once

#include <any>
#include <stdexcept>

#include "core/archive.hpp"
#include "core/key.hpp"
#include "core/memo.hpp"

namespace ordq {

using SharedBytes = std::shared_ptr<const Bytes>;

/// An immutable input or result of a task: an object, or the bytes that it travels as. Either is
/// made from the other only when it is asked for, so within one process nothing is serialised. An
/// object without a `serialize` member cannot leave the process. Copies share it, as threads may.
class Artifact {
 public:
  Artifact() = default;

  template <class Object>
  static Artifact sharing(std::shared_ptr<const Object> object) {
    Artifact artifact(std::make_shared<State>());
    artifact.state_->hold(std::move(object));
    return artifact;
  }
  template <class Object>
  static Artifact of(Object object) {
    return sharing(std::make_shared<const Object>(std::move(object)));
  }
  static Artifact of_bytes(SharedBytes bytes) {
    Artifact artifact(std::make_shared<State>());
    artifact.state_->bytes = std::move(bytes);
    return artifact;
  }
  static Artifact of_bytes(Bytes bytes) {
    return of_bytes(std::make_shared<const Bytes>(std::move(bytes)));
  }

  [[nodiscard]] bool empty() const { return state_ == nullptr; }

  /// Throws std::bad_any_cast if it was made of another type.
  template <class Object>
  [[nodiscard]] const Object& as() const {
    const std::scoped_lock lock(state_->mutex);
    if constexpr (kTravels<Object>) {
      if (!state_->object.has_value()) {
        auto object = std::make_shared<Object>();
        from_bytes(*state_->bytes, *object);
        state_->hold(std::shared_ptr<const Object>(std::move(object)));
        state_->bytes.reset();
      }
    }
    return *std::any_cast<const std::shared_ptr<const Object>&>(state_->object);
  }

  [[nodiscard]] SharedBytes bytes() const {
    const std::scoped_lock lock(state_->mutex);
    if (!state_->bytes && !state_->serialise)
      throw std::logic_error("an artifact of this type cannot leave its process");
    if (!state_->bytes) state_->bytes = std::make_shared<const Bytes>(state_->serialise());
    return state_->bytes;
  }

  /// What `make` derives from it. A process makes that once for each name, and keeps it for as
  /// long as the artifact.
  template <class Make>
  [[nodiscard]] const auto& derived(const Key& name, const Make& make) const {
    using Derived = Lazy<std::invoke_result_t<Make>>;
    const auto slot =
        state_->derivations.get(name, [] { return std::any(std::make_shared<Derived>()); });
    return std::any_cast<const std::shared_ptr<Derived>&>(*slot)->get(make);
  }

 private:
  template <class Object>
  static constexpr bool kTravels =
      requires(Object object, InputArchive archive) { object.serialize(archive, 0U); };

  struct State {
    template <class Object>
    void hold(std::shared_ptr<const Object> held) {
      if constexpr (kTravels<Object>) serialise = [own = held.get()] { return to_bytes(*own); };
      object = std::move(held);
    }

    std::mutex mutex;
    std::any object;
    std::function<Bytes()> serialise;
    SharedBytes bytes;
    Memo<Key, std::any> derivations;
  };

  explicit Artifact(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace ordq
