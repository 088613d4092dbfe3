kverdict_stage(review SOURCES baseline.cc bisect.cc coverage.cc probe.cc review.cc twins.cc USES run)
kverdict_test(review SOURCES review_test.cc LIBRARIES kverdict_review)
