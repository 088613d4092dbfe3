kverdict_stage(reports
  SOURCES compare.cc outline.cc report.cc sheet.cc text.cc wording.cc
  USES results util)
