kverdict_stage(judge
  SOURCES blame.cc criteria.cc evidence.cc judge.cc looks.cc statistics.cc table.cc
  USES matrix results util)
