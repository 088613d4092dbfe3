kverdict_stage(cluster SOURCES errand.cc slurm.cc USES run LIBRARIES nlohmann_json::nlohmann_json)
