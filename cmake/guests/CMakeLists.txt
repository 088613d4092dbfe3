# The agent and the workloads alone, for the guests of another architecture. See OtherGuests.cmake.
cmake_minimum_required(VERSION 3.25)
project(kverdict-guests LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Threads REQUIRED)
include(../Stage.cmake)
set(KVERDICT_GUEST_DIR ../libexec/kverdict-${ARCHITECTURE})
add_compile_options(-Wno-psabi -ffile-prefix-map=${ROOT}/=)

# They are all in headers, which Debian's cross compilers find among the host's.
add_library(Boost::headers INTERFACE IMPORTED)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)

# Of the host's code only the headers are needed.
function(kverdict_stage name)
  kverdict_headers(kverdict_${name})
endfunction()
function(kverdict_test)
endfunction()
add_library(kverdict_util INTERFACE)
target_include_directories(kverdict_util INTERFACE ${ROOT}/orchestrator)

add_subdirectory(${ROOT}/guest guest)
add_subdirectory(${ROOT}/workloads workloads)
