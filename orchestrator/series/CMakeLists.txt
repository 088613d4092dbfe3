kverdict_stage(series
  SOURCES assemble.cc base.cc choose.cc describe.cc diff.cc diff_parser.cc mail.cc paths.cc quilt.cc
          range.cc series.cc subject.cc unpack.cc
  USES util
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::libarchive PkgConfig::re2)
kverdict_test(series SOURCES series_test.cc LIBRARIES kverdict_series)
