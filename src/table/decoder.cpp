#include "table/decoder.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace ordq {

std::unique_ptr<Decoder> Decoder::of(const std::string& file, const std::string& encoding,
                                     std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string head(start.substr(0, 4));
  const char* marked =
      ucnv_detectUnicodeSignature(head.c_str(), static_cast<int>(head.size()), nullptr, &status);
  // The mark of UTF-7 is plain text, which any file may start with.
  const std::string name = marked != nullptr && head.front() != '+' ? marked : encoding;
  if (name.empty() || ucnv_compareNames(name.c_str(), "UTF-8") == 0) return nullptr;
  return std::make_unique<Decoder>(file, name);
}

Decoder::Decoder(std::string file, const std::string& encoding)
    : place_{.file = std::move(file), .line = 1}, encoding_(encoding) {
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(encoding.c_str(), &status), ucnv_close);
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

}  // namespace ordq
