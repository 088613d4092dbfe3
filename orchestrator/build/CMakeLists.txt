kverdict_stage(build
  SOURCES apply.cc cache.cc config.cc entry.cc footing.cc gcov.cc inspect.cc kbuild.cc kernel.cc log.cc
          manifest.cc marks.cc prebuilt.cc record.cc sandbox.cc selftest.cc toolchain.cc
          trace.cc tree.cc workspace.cc
  USES series util
  LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::libarchive PkgConfig::re2)
kverdict_test(build SOURCES config_test.cc log_test.cc marks_test.cc LIBRARIES kverdict_build)
