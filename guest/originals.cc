#include "guest/originals.h"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "guest/words.h"

namespace kverdict::guest {
namespace {

// Of a menu such as "always [madvise] never" or "none (voluntary) full".
std::optional<std::string_view> Selection(std::string_view menu) {
  for (auto word = TakeWord(menu); !word.empty(); word = TakeWord(menu)) {
    if ((word.front() == '[' && word.back() == ']') ||
        (word.front() == '(' && word.back() == ')')) {
      return word.substr(1, word.size() - 2);
    }
  }
  return std::nullopt;
}

// Returns one that still differs, if any does.
const Setting* PutBack(std::span<const Setting> files) {
  // One value can forbid another (a runtime above its period) or move it (a CPU that comes back
  // rescales the slice), so this goes round until nothing differs.
  constexpr int kRounds = 5;
  const Setting* differing = nullptr;
  for (int round = 0; round < kRounds; ++round) {
    differing = nullptr;
    for (const Setting& file : files) {
      const Content now = ReadText(file.path, std::string::npos);
      const bool gone =
          now.error != 0 && (IsBelow(file.path, "/proc") || IsBelow(file.path, "/sys"));
      if (gone || (now.error == 0 && now.text == file.value)) continue;
      differing = &file;
      for (const auto& text : RestoringWrites(file.path, file.value, now.text)) {
        WriteText(file.path, text);
      }
    }
    if (differing == nullptr) break;
  }
  return differing;
}

}  // namespace

std::vector<std::string> RestoringWrites(const fs::path& path, std::string_view original,
                                         std::string_view current) {
  if (path == "/sys/kernel/debug/sched/features") {
    std::vector<std::string> writes;
    for (auto word = TakeWord(original); !word.empty(); word = TakeWord(original)) {
      if (!HasWord(current, word)) writes.emplace_back(word);
    }
    return writes;
  }
  const auto selection = IsBelow(path, "/sys") ? Selection(original) : std::nullopt;
  return {std::string(selection.value_or(original))};
}

void Originals::Remember(const fs::path& path) {
  if (std::ranges::count(files_, path.native(), &Setting::path) > 0) return;
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return;
  Content content = ReadText(path, std::string::npos);
  if (content.error == 0) files_.push_back({path, std::move(content.text)});
}

void Originals::RememberScheduler() {
  for (const fs::path& path : Entries("/sys/devices/system/cpu")) Remember(path / "online");
  for (const fs::path& path : Entries("/proc/sys/kernel")) {
    if (path.filename().native().starts_with("sched_")) Remember(path);
  }
  for (const fs::path& path : Entries("/sys/kernel/debug/sched")) {
    if ((fs::status(path).permissions() & fs::perms::owner_write) != fs::perms::none) {
      Remember(path);
    }
  }
  unwritten_ = files_.size();
}

void Originals::TryToRestoreWritten() const { PutBack(std::span(files_).subspan(unwritten_)); }

void Originals::Restore() const {
  if (const Setting* differing = PutBack(files_))
    throw std::runtime_error(differing->path + " could not be put back");
}

}  // namespace kverdict::guest
