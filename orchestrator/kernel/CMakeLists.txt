kverdict_stage(kernel
  SOURCES apply.cc apt.cc audited.cc blocks.cc built_source.cc cache.cc change_markers.cc config.cc constants.cc
          debian_tool.cc debug_files.cc entry.cc inspect.cc kbuild.cc kernel.cc log.cc manifest.cc package.cc
          prebuilt.cc record.cc resolved_recipe.cc sandbox.cc sched_ext.cc selftest.cc sizes.cc source_file.cc starting_point.cc symbols.cc toolchain.cc
          trace.cc tree.cc workspace.cc
  USES series target util
  LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::libarchive PkgConfig::re2)
kverdict_test(kernel
  SOURCES built_source_test.cc change_markers_test.cc config_test.cc log_test.cc package_test.cc
          resolved_recipe_test.cc sandbox_test.cc
  LIBRARIES kverdict_kernel)
