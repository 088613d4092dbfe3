kverdict_stage(review SOURCES baseline.cc bisect.cc probe.cc review.cc twins.cc USES run)
