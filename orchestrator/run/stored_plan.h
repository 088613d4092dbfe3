// A stored run with its matrix loaded again: to judge it, or to write out one of its trials.
#pragma once

#include "matrix/matrix.h"
#include "results/results.h"

namespace kverdict {

// The run's own matrix. Throws InputError if that no longer describes its kernels or its trials.
Matrix UneditedMatrixOf(Results& stored, const MatrixSettings& settings,
                        const std::filesystem::path& cache);

// Boots nothing. With no `files`, it takes the run's own matrices. Of `settings` it takes the
// folders and `only`. Throws InputError if the matrix no longer describes the kernels or the
// trials.
Results Rejudge(Results stored, std::vector<std::filesystem::path> files, MatrixSettings settings,
                const std::filesystem::path& cache);

// A matrix of that one trial, with all chance resolved. Throws InputError.
std::string TrialAsYaml(Results stored, const std::string& id, const MatrixSettings& settings,
                        const std::filesystem::path& cache);

}  // namespace kverdict
