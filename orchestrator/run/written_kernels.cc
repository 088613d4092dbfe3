#include "run/written_kernels.h"

#include "kernel/entry.h"
#include "kernel/manifest.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

WrittenKernel Written(const KernelSpec& spec, const fs::path& flavours, const fs::path& cache) {
  const Source& source = spec.source;
  const bool file = source.kind == Source::Kind::kImage || source.kind == Source::Kind::kTarball;
  WrittenKernel written{.source = file ? RememberedDigest(source.path, cache)
                                       : source.path.string() + "#" + source.name,
                        .make = spec.make,
                        .control = spec.control,
                        .architecture = ToString(spec.architecture)};
  if (spec.scheduler) {
    written.scheduler = spec.scheduler->Command();
    if (spec.scheduler->example.empty())
      written.scheduler.front() = DigestOfPath(spec.scheduler->program);
  }
  for (const fs::path& series : spec.patches) written.patches.push_back(DigestOfPath(series));
  for (const fs::path& config : spec.config) {
    written.config.push_back(config.parent_path() == flavours ? config.stem().string()
                                                              : DigestOfPath(config));
  }
  return written;
}

}  // namespace

std::map<std::string, WrittenKernel> WrittenKernels(const Matrix& matrix, const fs::path& flavours,
                                                    const fs::path& cache) {
  std::map<std::string, WrittenKernel> kernels;
  for (const Cell& cell : matrix.cells) {
    for (const Arm& arm : cell.arms) {
      for (const std::string& name : {arm.kernel, matrix.kernels.at(arm.kernel).control}) {
        if (name.empty() || kernels.contains(name)) continue;
        kernels[name] = Written(matrix.kernels.at(name), flavours, cache);
      }
    }
  }
  return kernels;
}

std::map<std::string, WrittenKernel> KernelsBesideSubject(const std::vector<fs::path>& files,
                                                          const MatrixSettings& settings,
                                                          const fs::path& cache) {
  const MatrixSettings as_written{.workloads = settings.workloads,
                                  .flavours = settings.flavours,
                                  .rebound = settings.rebound,
                                  .replaced = {{kSubject, {}}},
                                  .architecture = settings.architecture};
  return WrittenKernels(LoadMatrix(files, as_written), settings.flavours, cache);
}

// A pipe can be read only once, and the build needs it more.
std::string DigestOfPath(const fs::path& path) {
  if (fs::is_directory(path)) return DigestOfFolder(path, Depth::kContent);
  return fs::is_regular_file(path) ? Sha256OfFile(path) : path.string();
}

}  // namespace kverdict
