kverdict_stage(results
  SOURCES format.cc results.cc store.cc
  USES util
  LIBRARIES nlohmann_json::nlohmann_json)
