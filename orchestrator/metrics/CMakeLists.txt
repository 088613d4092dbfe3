kverdict_stage(metrics
  SOURCES command_line.cc cyclictest.cc distribution.cc extract.cc json_stream.cc ktap.cc output.cc
          rt_app.cc schbench.cc stress_ng.cc summaries.cc tap_lines.cc workload.cc
  USES util
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2)
kverdict_test(metrics SOURCES ktap_test.cc output_test.cc LIBRARIES kverdict_metrics)
