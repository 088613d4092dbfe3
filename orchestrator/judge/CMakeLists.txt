kverdict_stage(judge
  SOURCES base_comparison.cc base_copies.cc blame.cc caveats.cc cell_verdict.cc checks.cc
          costs.cc criteria.cc criterion_comparison.cc discoveries.cc evidence.cc excuses.cc judge.cc
          moves.cc observation.cc rates.cc run_comparison.cc same_fault.cc series_checks.cc
          sightings.cc statistics.cc stopping_rule.cc table.cc
  USES matrix results util)
kverdict_test(judge
  SOURCES base_comparison_test.cc judge_test.cc moves_test.cc same_fault_test.cc
          statistics_test.cc
  LIBRARIES kverdict_judge)
