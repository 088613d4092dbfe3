#include "vm/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <cstring>
#include <fstream>
#include <memory>

#include "kernel/debian_tool.h"
#include "util/error.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/process.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::uintmax_t kArchiveLimit = 1 << 30;
constexpr std::size_t kMemberLimit = 100'000;

struct Member {
  mode_t type = AE_IFDIR;
  mode_t permissions = 0755;
  std::string text;  // A file's content, or a link's target.
  fs::path source;   // If set, the content is this host file's.
};

// By path without the leading slash, so a folder comes before what it holds.
using Members = std::map<std::string, Member>;

void Insert(Members& members, const fs::path& guest_path, Member member) {
  fs::path path = guest_path.lexically_normal().relative_path();
  if (!path.has_filename()) path = path.parent_path();
  if (!guest_path.is_absolute() || (path.empty() && member.type != AE_IFDIR)) {
    throw InputError("'" + guest_path.string() + "' is not the absolute path of a guest's file");
  }
  for (; !path.empty(); path = path.parent_path(), member = {}) {
    const auto [place, added] = members.try_emplace(path.string(), member);
    if (!added && (place->second.type != AE_IFDIR || member.type != AE_IFDIR)) {
      throw InputError("two things would be at /" + path.string() + " in the guest");
    }
  }
  if (members.size() > kMemberLimit) {
    throw InputError(fmt::format("the guest would have more than {} files", kMemberLimit));
  }
}

// Links to files are followed, since their targets may lie outside what is copied.
void InsertCopy(Members& members, const fs::path& guest_path, const fs::path& source, bool named) {
  const fs::file_status status = fs::status(source);
  if (fs::is_regular_file(status)) {
    const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    Insert(members, guest_path,
           {.type = AE_IFREG, .permissions = executable ? 0755U : 0644U, .source = source});
  } else if (!named && fs::is_symlink(source)) {
    Insert(members, guest_path, {.type = AE_IFLNK, .text = fs::read_symlink(source)});
  } else if (fs::is_directory(status)) {
    Insert(members, guest_path, {});
    for (const fs::path& child : fs::directory_iterator(source)) {
      InsertCopy(members, guest_path / child.filename(), child, false);
    }
  } else {
    throw InputError(Location{source.string()},
                     fs::exists(status) ? "is neither a file nor a folder" : "does not exist");
  }
}

Members ListMembers(const GuestFiles& files) try {
  Members members;
  for (const auto& [path, source] : files.copies) InsertCopy(members, path, source, true);
  for (const auto& [path, text] : files.texts) {
    Insert(members, path,
           {.type = AE_IFREG, .permissions = text.starts_with("#!") ? 0755U : 0644U, .text = text});
  }
  for (const auto& [path, target] : files.links) {
    Insert(members, path, {.type = AE_IFLNK, .text = target});
  }
  std::uintmax_t size = 0;
  for (const auto& [path, member] : members) {
    size += member.source.empty() ? member.text.size() : fs::file_size(member.source);
  }
  if (size > kArchiveLimit) {
    throw InputError(fmt::format("the guest's files have {} MiB, and the limit is {} MiB",
                                 size >> 20, kArchiveLimit >> 20));
  }
  return members;
} catch (const fs::filesystem_error& error) {
  throw InputError(Location{error.path1().string()}, error.code().message());
}

// Whether it names a loader. Throws InputError if it is no program for that architecture.
bool IsDynamic(const fs::path& program, Architecture architecture) {
  if (!fs::is_regular_file(program)) throw InputError(Location{program.string()}, "is not a file");
  std::ifstream file(program, std::ios::binary);
  if (!file) throw InputError(Location{program.string()}, "cannot be read");
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_machine != NamesOf(architecture).elf_machine ||
      (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
    throw InputError(Location{program.string()},
                     architecture == Architecture::kX86
                         ? "is not an x86-64 ELF program"
                         : "is not an ELF program for " + ToString(architecture));
  }
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  Elf64_Phdr segment{};
  for (int i = 0; i < header.e_phnum; ++i) {
    if (!file.read(reinterpret_cast<char*>(&segment), sizeof segment)) {
      throw InputError(Location{program.string()}, "is cut short");
    }
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

void AddCopy(GuestFiles& files, const std::string& guest_path, const fs::path& source) {
  const fs::path& present = files.copies.try_emplace(guest_path, source).first->second;
  if (present != source && Sha256OfFile(present) != Sha256OfFile(source)) {
    throw InputError(fmt::format("{} and {} would both be {} in the guest", present.string(),
                                 source.string(), guest_path));
  }
}

void AddLibraries(GuestFiles& files, const fs::path& program) {
  const Finished listed =
      Execute({.argv = {"ldd", fs::canonical(program).string()}, .environment = {{"LC_ALL", "C"}}});
  if (listed.status != 0 || listed.err.find("not found") != std::string::npos) {
    throw InputError(Location{program.string()},
                     "cannot be loaded: " + InertLine(Trim(listed.err + listed.out)));
  }
  static const RE2 kLibrary(R"(\s*(?:(.+?) => )?(/.*) \(0x[0-9a-f]+\))");
  static const RE2 kMissing(R"(\s*(.+) => not found)");
  std::map<std::string, fs::path> libraries;
  for (const std::string_view line : Lines(listed.out)) {
    std::string name;
    std::string path;
    if (RE2::FullMatch(line, kMissing, &name)) {
      throw InputError(Location{program.string()}, "needs " + name + ", which is not installed",
                       "install it, or name its folder in LD_LIBRARY_PATH");
    }
    if (RE2::FullMatch(line, kLibrary, &name, &path)) libraries[name.empty() ? path : name] = path;
  }
  // The guest has no ld.so.cache, so all go beside the C library, where the loader always looks.
  const auto libc = libraries.find("libc.so.6");
  const fs::path folder = libc == libraries.end() ? "/lib" : libc->second.parent_path();
  // The C library loads this one by itself, when a thread exits or is cancelled.
  if (const fs::path unwinder = folder / "libgcc_s.so.1"; fs::exists(unwinder)) {
    libraries.try_emplace(unwinder.filename(), unwinder);
  }
  for (const auto& [name, path] : libraries) AddCopy(files, folder / name, path);
}

}  // namespace

void AddProgram(GuestFiles& files, const std::string& guest_path, const fs::path& program) {
  if (IsDynamic(program, files.architecture)) {
    if (files.architecture != Architecture::kX86) {
      throw InputError(Location{program.string()}, "needs libraries of another architecture",
                       "link it with -static");
    }
    AddLibraries(files, program);
  }
  AddCopy(files, guest_path, program);
}

void AddShell(GuestFiles& files, const fs::path& cache) {
  const auto busybox = FindProgram("busybox");
  if (!busybox) throw HostError("cannot find busybox", "install busybox-static");
  const DebianTool foreign{{"busybox-static"}, "bookworm", NamesOf(files.architecture).debian};
  AddProgram(files, "/bin/busybox",
             files.architecture == Architecture::kX86 ? *busybox
                                                      : FetchTool(foreign, cache) / "bin/busybox");
  static const std::vector<std::string> kCommands =
      Words(OutputOf({.argv = {busybox->string(), "--list"}}));
  for (const std::string& command : kCommands) {
    const std::string path = "/bin/" + command;
    if (!files.copies.contains(path) && !files.texts.contains(path)) {
      files.links.try_emplace(path, "busybox");
    }
  }
}

void WriteInitramfs(const GuestFiles& files, const fs::path& archive) {
  const Members members = ListMembers(files);
  const std::unique_ptr<struct archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                              archive_write_free);
  const auto check = [&](bool done) {
    if (done) return;
    throw HostError(fmt::format("cannot write {}: {}", archive.string(),
                                std::generic_category().message(archive_errno(writer.get()))));
  };
  check(archive_write_set_format_cpio_newc(writer.get()) == ARCHIVE_OK);
  check(archive_write_open_filename(writer.get(), archive.c_str()) == ARCHIVE_OK);
  for (const auto& [path, member] : members) {
    ThrowIfInterrupted();
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    std::string content;
    if (member.type == AE_IFLNK) {
      archive_entry_set_symlink(entry.get(), member.text.c_str());
    } else {
      content = member.source.empty() ? member.text : ReadInput(member.source, kArchiveLimit);
    }
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), member.type | member.permissions);
    archive_entry_set_nlink(entry.get(), 1);
    archive_entry_set_size(entry.get(), std::ssize(content));
    check(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK);
    check(archive_write_data(writer.get(), content.data(), content.size()) == std::ssize(content));
  }
  check(archive_write_close(writer.get()) == ARCHIVE_OK);
}

}  // namespace kverdict
