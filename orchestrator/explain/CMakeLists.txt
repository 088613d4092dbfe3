kverdict_stage(explain
  SOURCES differences.cc explain.cc figures.cc probes.cc setting.cc symptoms.cc timeline.cc
  USES run)
kverdict_test(explain SOURCES timeline_test.cc LIBRARIES kverdict_explain)
