kverdict_stage(run
  SOURCES artifact_reading.cc attachment_reading.cc boot_input.cc boots.cc changed_promises.cc
          cost_reading.cc curves.cc directory.cc disturbance.cc engine.cc first_boots.cc interpret.cc
          job_reading.cc kernels.cc measure.cc packing.cc
          plan.cc released_run.cc replay.cc splat_reading.cc step_reading.cc stored_plan.cc waves.cc
          written_kernels.cc
  USES cpusets kernel judge matrix results series vm util
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2 Threads::Threads)
kverdict_test(run SOURCES cost_reading_test.cc engine_test.cc interpret_test.cc reading_test.cc
  LIBRARIES kverdict_run)
