kverdict_stage(review
  SOURCES baseline.cc bisect.cc bpf_review.cc cost_blame.cc coverage.cc exploring.cc review.cc
          series_kernels.cc testbed.cc urgency.cc
  USES explore run
  LIBRARIES PkgConfig::re2)
kverdict_test(review SOURCES bisect_test.cc choice_test.cc cost_blame_test.cc LIBRARIES kverdict_review)
