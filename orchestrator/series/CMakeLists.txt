kverdict_stage(series SOURCES series.cc USES util)
