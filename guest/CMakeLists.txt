kverdict_stage(protocol SOURCES protocol.cc LIBRARIES nlohmann_json::nlohmann_json)
