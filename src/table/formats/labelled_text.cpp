// Lines of a label, a tab and a text without any quoting, as in Amazon-OQ-BK.

#include "table/formats/column_builder.hpp"
#include "table/formats/lines.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

class LabelledTextReader final : public TableReader {
 public:
  explicit LabelledTextReader(const FileRequest& request)
      : lines_(request), header_{.names = {"label", "text"}, .place = {.file = request.path}} {}

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    TableBuilder table(header_, uses, '.');
    while (lines_.next()) {
      lines_.require_ending();
      const std::size_t tab = lines_.text().find('\t');
      if (tab == std::string_view::npos)
        lines_.refuse("the line has no tab", "start each line with a label and a tab");
      table.add_row({trim(lines_.text().substr(0, tab)), trim(lines_.text().substr(tab + 1))},
                    lines_.place().line);
    }
    return table.take();
  }

 private:
  Lines lines_;
  TableHeader header_;
};

}  // namespace

Format labelled_text_format() {
  return {.name = "labelled-text", .open = open_with<LabelledTextReader>, .label = "label"};
}

}  // namespace ordq::formats
