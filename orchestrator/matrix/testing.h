// For unit tests: a matrix from text.
#pragma once

#include "matrix/matrix.h"
#include "util/files.h"

namespace kverdict {

class MatrixFolder {
 public:
  MatrixFolder() {
    for (const char* name : {"cpuburner", "ebizzy", "schbench", "kverdict-agent"}) {
      Write(fs::path("workloads") / name, name);
    }
    Write("flavours/debug.config", "");
  }

  fs::path Write(const fs::path& name, std::string_view text) const {
    WriteFileAtomically(path() / name, text);
    return path() / name;
  }

  Matrix Load(std::string_view yaml, MatrixSettings settings = {}) const {
    settings.workloads = path() / "workloads";
    settings.flavours = path() / "flavours";
    return LoadMatrix({Write("m.yaml", yaml)}, settings);
  }

  // Without the folder's path; empty if it loads.
  std::string Complaint(std::string_view yaml) const {
    try {
      Load(yaml);
      return {};
    } catch (const InputError& error) {
      const std::string text = error.what();
      return text.substr(text.rfind('/', text.find(".yaml")) + 1);
    }
  }

  const fs::path& path() const { return folder_.path(); }

 private:
  TempDir folder_;
};

}  // namespace kverdict
