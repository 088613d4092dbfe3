find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

kverdict_stage(reports
  SOURCES answer.cc cell_charts.cc chart.cc compare.cc costs.cc explanation.cc flame.cc html.cc junit.cc kcidb.cc ktap.cc
          mail.cc nights.cc outline.cc page.cc perfetto.cc report.cc text_layout.cc text.cc
          timelines.cc wording.cc
  USES results util
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2 pugixml::pugixml)
target_compile_definitions(kverdict_reports PRIVATE KVERDICT_CHART_JS="${CHART_JS}")
kverdict_data(reports/pages)
kverdict_test(reports SOURCES report_test.cc
  LIBRARIES kverdict_reports nlohmann_json::nlohmann_json pugixml::pugixml)
