kverdict_stage(judge
  SOURCES blame.cc criteria.cc evidence.cc judge.cc looks.cc statistics.cc table.cc
  USES matrix results util)
kverdict_test(judge SOURCES judge_test.cc LIBRARIES kverdict_judge)
