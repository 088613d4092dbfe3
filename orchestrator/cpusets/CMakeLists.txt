kverdict_stage(cpusets SOURCES check.cc model.cc state.cc USES protocol results util LIBRARIES PkgConfig::re2)
kverdict_test(cpusets SOURCES model_test.cc LIBRARIES kverdict_cpusets)
