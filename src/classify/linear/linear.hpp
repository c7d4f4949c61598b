#pragma once

#include "classify/classifier.hpp"

namespace ordq {

/// x -> Wx + b, on dense and sparse features.
class LinearMap {
 public:
  /// A row of `coefficients` holds an output's weights, then its intercept.
  explicit LinearMap(const Matrix& coefficients);

  [[nodiscard]] Index outputs() const { return outputs_; }
  /// Items x outputs.
  [[nodiscard]] Matrix operator()(const Features& features, ItemsView items) const;

 private:
  Index outputs_;
  Matrix columns_;  ///< The transposed coefficients, padded for the vector kernel.
};

/// A classifier whose posteriors are the softmax of some outputs, one for each class.
/// Two classes may have one output, that of class 1.
class SoftmaxClassifier : public Classifier {
 public:
  [[nodiscard]] Scores score(const Features& features, ItemsView items) const final;
  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const final;

 protected:
  [[nodiscard]] virtual Matrix outputs(const Features& features, ItemsView items) const = 0;
};

/// The softmax of a linear map, whose coefficients the state holds.
Record linear_state(const Matrix& coefficients);
ClassifierPtr restore_linear(const Record& state);

}  // namespace ordq
