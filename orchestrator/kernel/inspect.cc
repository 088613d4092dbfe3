#include "kernel/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/change_markers.h"
#include "kernel/sched_ext.h"
#include "kernel/starting_point.h"
#include "kernel/workspace.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

// $1 is the number of patches; the rest are files. Leaves the tree unpatched.
constexpr std::string_view kTakeApart = R"(
count=$1; shift
i=0
for file; do
  i=$((i + 1))
  if [ -f "$file" ]; then cp "$file" "$OUT/$i.text"; else : > "$OUT/$i.text"; fi
  folder=$file
  while [ "$folder" != . ]; do
    folder=$(dirname "$folder")
    cat "$folder/Makefile" "$folder/Kbuild" 2>/dev/null || true
  done > "$OUT/$i.makefiles"
done
for n in $(seq "$count" -1 1); do git apply --whitespace=nowarn --reverse "$IN/$n.patch"; done
i=0
for file; do
  i=$((i + 1))
  diff -a -N -U0 --label a/file --label b/file "$file" "$OUT/$i.text" > "$OUT/$i.diff" || true
done
for n in $(seq "$count"); do
  [ -f scripts/checkpatch.pl ] || break
  perl scripts/checkpatch.pl --terse --showfile --no-signoff --no-summary --root=. "$IN/$n.patch" \
    > "$OUT/$n.style" 2>/dev/null || true
done
)";

// Kbuild keeps each object's command, and every file that went into it, in a .cmd file. A header
// goes into thousands, and a few show which of its conditions hold.
constexpr std::string_view kPreprocess = R"sh(
count=$1; shift
for n in $(seq "$count"); do git apply --whitespace=nowarn "$IN/$n.patch"; done
marks() { grep -ao 'KVERDICT_MARK_[0-9]*_' || true; }
users() { grep -rlF --include='.*.o.cmd' "$tree/$file" "$1" 2>/dev/null | sort; }
tree=$PWD
cd "$OBJ"
i=0
for file; do
  i=$((i + 1))
  [ -f "$tree/$file" ] || continue
  cat "$tree/$file" > /tmp/original
  cat "$IN/$i.marked" > "$tree/$file"
  gcc -w -fpreprocessed -dD -E -x c "$IN/$i.marked" 2>/dev/null | marks > "$OUT/$i.code"
  { users "$(dirname "$file")" | grep . || users .; } | head -6 | while read -r cmd; do
    command=$(sed -n -e '1{s/^[^ ]* := *//; s/ *;.*//; s/ -Wp,-M*D,[^ ]*//' \
      -e 's/\$(pound)/#/g; s/\$\$/$/g; s/ -c -o [^ ]*/ -w -E -dD/; p}' "$cmd")
    sh -c "$command" 2>/dev/null | marks
  done > "$OUT/$i.compiled"
  cat /tmp/original > "$tree/$file"
done
)sh";

std::vector<std::string> CodeFilesOf(const std::vector<Patch>& patches, const Recipe& recipe) {
  std::set<std::string> paths;
  for (const Patch& patch : patches) {
    for (const FileDiff& file : FilesOf(patch)) {
      const std::string extension = fs::path(file.new_path).extension();
      // A BPF scheduler is built and run, but is no part of the kernel.
      if (recipe.scheduler && file.new_path.starts_with(kExampleSchedulers)) continue;
      if (extension == ".c" || extension == ".h" || extension == ".S") paths.insert(file.new_path);
    }
  }
  return {paths.begin(), paths.end()};
}

std::vector<std::string> OptionsThatAreOff(const CodeChange& change, const std::string& text,
                                           const std::string& makefiles,
                                           const std::string& config) {
  std::vector<std::string> options = GuardsOf(text, change.first_line);
  std::vector<std::string> targets = {fs::path(change.path).stem().string() + ".o"};
  for (const fs::path& folder : fs::path(change.path).parent_path()) targets.push_back(folder / "");
  for (const std::string& target : targets) {
    std::ranges::copy(GuardsInMakefile(makefiles, target), std::back_inserter(options));
  }
  std::set<std::string> seen;
  std::erase_if(options, [&](const std::string& option) {
    return config.find("\n" + option + "=y") != std::string::npos || !seen.insert(option).second;
  });
  return options;
}

}  // namespace

Inspection InspectPatches(const Kernel& kernel, const Recipe& recipe,
                          const std::vector<Patch>& patches, const BuildSettings& settings) {
  Workspace workspace =
      WorkspaceOver(kernel, FindToolchain(recipe.make, recipe.architecture), settings);
  const std::vector<std::string> files = CodeFilesOf(patches, recipe);
  std::vector<std::string> arguments = {std::to_string(patches.size())};
  arguments.insert(arguments.end(), files.begin(), files.end());
  const auto run = [&](std::string_view script) {
    const Ran ran = workspace.Run(std::string(script), arguments);
    if (ran.status != 0) throw HostError("cannot inspect the patches", Inert(ran.log));
  };
  const auto output = [&](std::size_t index, const char* kind) {
    return workspace.ReadOut(fmt::format("{}.{}", index + 1, kind)).value_or("");
  };

  for (std::size_t i = 0; i < patches.size(); ++i) {
    WriteFileAtomically(workspace.in() / fmt::format("{}.patch", i + 1), patches[i].diff);
  }
  run(kTakeApart);
  Inspection inspection;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const std::string style = output(i, "style");
    for (const std::string_view line : Lines(style)) {
      // The patch is not in a mail any more, and has no line of its own to point at.
      if (!line.starts_with(':'))
        inspection.style.push_back(fmt::format("patch {}: {}", i + 1, line));
    }
  }
  struct File {
    std::string text, makefiles;
    std::vector<int> marks;
  };
  std::vector<File> marked;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string text = output(i, "text"), diff = output(i, "diff");
    const MarkedFile file =
        MarkChanges(text, diff.empty() ? std::vector<Hunk>{} : FilesOf({.diff = diff}).at(0).hunks);
    WriteFileAtomically(workspace.in() / fmt::format("{}.marked", i + 1), file.text);
    marked.push_back({text, output(i, "makefiles"), file.lines});
  }

  run(kPreprocess);
  const std::string config = ReadFile(*kernel.config);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto marks_in = [&](const char* kind) {
      const std::vector<std::string> words = Words(output(i, kind));
      return std::set(words.begin(), words.end());
    };
    const std::set<std::string> code = marks_in("code"), compiled = marks_in("compiled");
    for (std::size_t mark = 0; mark < marked[i].marks.size(); ++mark) {
      const std::string word = fmt::format("{}{}_", kMark, mark);
      if (!code.contains(word)) continue;
      const int line = marked[i].marks[mark];
      CodeChange change{files[i], line, line, compiled.contains(word)};
      CodeChange* last = inspection.changes.empty() ? nullptr : &inspection.changes.back();
      // A macro may swallow the further lines of its arguments, and still be compiled.
      if (last != nullptr && last->path == change.path && line <= last->last_line + 2 &&
          GuardsOf(marked[i].text, line) == GuardsOf(marked[i].text, last->first_line) &&
          (last->compiled == change.compiled || line == last->last_line + 1)) {
        last->last_line = line;
        last->compiled |= change.compiled;
        continue;
      }
      if (!change.compiled)
        change.options = OptionsThatAreOff(change, marked[i].text, marked[i].makefiles, config);
      inspection.changes.push_back(std::move(change));
    }
  }
  return inspection;
}

}  // namespace kverdict
