#pragma once

#include "figure/figure.hpp"
#include "report/cells.hpp"

namespace ordq {

/// An HTML page that needs no other file. All that it takes is plain text.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  /// Starts a part that the list of contents names.
  void section(std::string_view title);
  void heading(std::string_view title);
  void paragraph(std::string_view text);
  void list(const Names& entries);

  /// The first row and the first column are headers.
  void table(std::string_view caption, const Cells& rows);
  /// The name of its file is made of `topics`: its data set, its protocol and what it shows.
  void figure(const Names& topics, std::string_view caption, figure::Figure drawing);

  [[nodiscard]] std::string html() const;
  /// Each one by a name that is safe for a file.
  [[nodiscard]] const std::map<std::string, figure::Figure>& figures() const { return figures_; }

 private:
  std::string title_;
  std::string contents_;
  std::string body_;
  int sections_ = 0;
  std::map<std::string, figure::Figure> figures_;
};

}  // namespace ordq
