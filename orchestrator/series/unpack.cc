#include "series/unpack.h"

#include <archive.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "series/bounds.h"
#include "util/files.h"
#include "util/line_endings.h"
#include "util/text.h"

namespace kverdict {

std::string Unpacker::File(const fs::path& path) {
  return Unpack(ReadInput(path, kMaxSeriesBytes), path.string());
}

std::string Unpacker::StandardInput() {
  const Location where{kStandardInput};
  if (isatty(STDIN_FILENO) != 0) throw InputError(where, "is a terminal", "pipe a series into it");
  std::string bytes;
  std::array<char, 65536> buffer;
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), stdin)) {
    bytes.append(buffer.data(), count);
    CheckSeriesSize(bytes.size(), where);
  }
  if (std::ferror(stdin) != 0) throw InputError(where, "cannot be read");
  return Unpack(bytes, kStandardInput);
}

std::string Unpacker::Unpack(const std::string& bytes, const std::string& name) {
  const Location where{name};
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_format_empty(reader.get());
  archive_read_support_format_raw(reader.get());
  const auto check = [&](la_ssize_t status) {
    if (status >= 0) return status;
    const char* const cause = archive_error_string(reader.get());
    throw InputError(where, std::string("cannot decompress: ") + (cause ? cause : "damaged data"));
  };

  std::string text;
  archive_entry* entry = nullptr;
  check(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  if (check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    std::array<char, 65536> buffer;
    while (const auto count =
               check(archive_read_data(reader.get(), buffer.data(), buffer.size()))) {
      total_ += count;
      CheckSeriesSize(total_, where);
      text.append(buffer.data(), count);
    }
  }

  text.erase(0, text.size() - WithoutByteOrderMark(text).size());
  if (Trim(text).empty()) throw InputError(where, "is empty");
  if (std::string_view(text).substr(0, 512).find('\0') != std::string_view::npos) {
    throw InputError(where, "holds NUL bytes, as UTF-16 text, archives and programs do",
                     "save a patch as UTF-8; unpack an archive and name its folder");
  }
  RefuseCarriageReturnsAlone(text, where);
  return text;
}

}  // namespace kverdict
