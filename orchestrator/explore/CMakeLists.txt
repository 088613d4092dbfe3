kverdict_stage(explore
  SOURCES corpus.cc explorer.cc fault_groups.cc findings.cc generator.cc operations.cc
          runner.cc shrink.cc sketch.cc supply.cc
  USES run
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2)
kverdict_test(explore
  SOURCES fault_groups_test.cc generator_test.cc runner_test.cc
  LIBRARIES kverdict_explore)
target_compile_definitions(explore_test PRIVATE BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(explore_test taskmix)
