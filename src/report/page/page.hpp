#pragma once

#include "report/page/plot.hpp"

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

  struct Cell {
    std::string text;
    bool marked = false;
  };
  using Cells = std::vector<std::vector<Cell>>;
  /// The first row and the first column are headers.
  void table(std::string_view caption, const Cells& rows);
  /// `kind` is a word of ordq's own, for the name of the figure's file.
  void figure(std::string_view kind, std::string_view caption, const Plot& plot);

  [[nodiscard]] std::string html() const;
  /// Each one's name and SVG.
  [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& figures() const {
    return figures_;
  }

 private:
  std::string title_;
  std::string contents_;
  std::string body_;
  int sections_ = 0;
  std::vector<std::pair<std::string, std::string>> figures_;
};

}  // namespace ordq
