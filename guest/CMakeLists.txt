# For util/fd.h, which is all inline: the static agent links to no stage.
include_directories($<TARGET_PROPERTY:kverdict_util,INTERFACE_INCLUDE_DIRECTORIES>)

kverdict_stage(protocol SOURCES packing.cc protocol.cc LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
kverdict_guest_program(kverdict-agent
  SOURCES agent.cc at_once.cc auditor.cc balancing.cc bpf_scheduler.cc cgroups.cc changes.cc
          condition.cc counters.cc deferred_frees.cc jobs.cc
          kernel_file.cc live_system.cc originals.cc output.cc packing.cc port.cc process.cc
          protocol.cc rewrites.cc sampler.cc scheduling.cc scratch.cc shell.cc timeline.cc trace.cc
          trial.cc
  LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
kverdict_test(guest
  SOURCES condition.cc counters.cc kernel_file.cc output.cc rewrites.cc timeline.cc
          output_test.cc protocol_test.cc timeline_test.cc
  LIBRARIES kverdict_protocol kverdict_util)
