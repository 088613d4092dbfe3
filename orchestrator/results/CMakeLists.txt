kverdict_stage(results
  SOURCES format.cc profile.cc results.cc store.cc
  USES metrics target util
  LIBRARIES nlohmann_json::nlohmann_json)
