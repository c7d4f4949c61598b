#include "table/text_file.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"

#include <unicode/ucnv.h>

#include <unicode/unistr.h>

namespace ordq {
namespace {

/// ICU's name for what Python and Windows call `encoding`. To ICU, `cp949` is a page of IBM.
std::string icu_name(const std::string& encoding) {
  if (ucnv_compareNames(encoding.c_str(), "utf-8-sig") == 0) return "UTF-8";
  if (!casefold(encoding).starts_with("cp")) return encoding;
  const std::string of_windows = "windows-" + encoding.substr(2);
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_countAliases(of_windows.c_str(), &status) > 0 ? of_windows : encoding;
}

}  // namespace

std::unique_ptr<Decoder> Decoder::of(const std::string& file, const std::string& encoding,
                                     std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string head(start.substr(0, 4));
  const char* marked =
      ucnv_detectUnicodeSignature(head.c_str(), static_cast<int>(head.size()), nullptr, &status);
  // The mark of UTF-7 is plain text, which any file may start with.
  const std::string name = marked != nullptr && head.front() != '+' ? marked : encoding;
  if (name.empty() || ucnv_compareNames(icu_name(name).c_str(), "UTF-8") == 0) return nullptr;
  return std::make_unique<Decoder>(file, name);
}

Decoder::Decoder(std::string file, const std::string& encoding)
    : place_{.file = std::move(file), .line = 1}, encoding_(encoding) {
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(icu_name(encoding).c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (status > U_ZERO_ERROR)
    throw InputError("there is no character set " + ticked(encoding), {},
                     "give " + option("encoding") +
                         " a name such as `utf-8`, `windows-1252`, `utf-16` or `shift_jis`");
}

void Decoder::decode(std::string_view bytes, bool is_last, std::string& text) {
  const char* next = std::to_address(bytes.begin());
  std::u16string units(std::size_t{1} << 15U, u'\0');
  for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
    status = U_ZERO_ERROR;
    char16_t* end = std::ranges::copy(std::exchange(waiting_, {}), units.data()).out;
    ucnv_toUnicode(converter_.get(), &end, std::to_address(units.end()), &next,
                   std::to_address(bytes.end()), nullptr, static_cast<UBool>(is_last), &status);
    if (end != units.data() && U16_IS_LEAD(*(end - 1))) waiting_ = *--end;
    place_.line += std::count(units.data(), end, u'\n');
    if (status > U_ZERO_ERROR && status != U_BUFFER_OVERFLOW_ERROR)
      throw InputError("the file is not text in " + ticked(encoding_), place_, name_the_encoding());
    icu::UnicodeString(units.data(), static_cast<int>(end - units.data())).toUTF8String(text);
  }
}

Message name_the_encoding() {
  return "save the file as UTF-8" +
         clause(", or name its character set, as in ", "encoding", {"windows-1252"});
}

TextFile::TextFile(std::string path, const std::string& encoding)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw InputError("cannot open the file: " + system_error_text(), {.file = path_},
                     "check the path and its permissions");
  }
  constexpr std::size_t kFirstBytes = 1U << 15U;
  append(kFirstBytes);
  decoder_ = Decoder::of(path_, encoding, buffer_);
  if (decoder_) decoder_->decode(std::exchange(buffer_, {}), complete_, buffer_);
  // In growing steps, so that a small file does not pay for a large buffer.
  while (!complete_ && buffer_.size() < kPieceBytes) append(std::max(buffer_.size(), kFirstBytes));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text().starts_with(kByteOrderMark)) consume(kByteOrderMark.size());
}

TextFile::TextFile(std::string path, Contents contents)
    : path_(std::move(path)),
      file_(nullptr, gzclose),
      buffer_(std::move(contents.text)),
      complete_(true) {}

double TextFile::share_consumed() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error || size == 0 || !file_ || decoder_) return 1;
  const auto decoded = static_cast<double>(gztell(file_.get()));
  const double share_read = static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size);
  return share_read * (1 - static_cast<double>(text().size()) / decoded);
}

void TextFile::read_more() {
  buffer_.erase(0, start_);
  start_ = 0;
  append(std::max(kPieceBytes, buffer_.size()));
}

void TextFile::append(std::size_t wanted) {
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + wanted);
  const int got = gzread(file_.get(), &buffer_[kept], static_cast<unsigned>(wanted));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_MEM_ERROR) throw std::bad_alloc();
  if (code == Z_ERRNO) {
    throw InputError("cannot read the file: " + system_error_text(), {.file = path_},
                     "check the path and its permissions");
  }
  if (code != Z_OK) {
    throw InputError("the compressed file is damaged or cut short", {.file = path_},
                     "download or compress it again");
  }
  buffer_.resize(kept + got);
  complete_ = static_cast<std::size_t>(got) < wanted;
  if (!decoder_) return;
  const std::string bytes = buffer_.substr(kept);
  buffer_.resize(kept);
  decoder_->decode(bytes, complete_, buffer_);
}

}  // namespace ordq
