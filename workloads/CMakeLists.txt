# Not a stage: sanitizers cannot link into static programs.
add_library(workload_support STATIC flags.cc histogram.cc report.cc timing.cc)
kverdict_headers(workload_support)
target_link_libraries(workload_support PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(workload_support PRIVATE -O2 -ffunction-sections)

foreach(program cpuburner ebizzy forkbuild hotpath hotplug-loop ping-pong schbench schedcalls
                taskmix)
  string(REPLACE - _ source ${program})
  kverdict_guest_program(${program} SOURCES ${source}.cc LIBRARIES workload_support)
endforeach()
# For guest/count_markers.h and guest/sched_attr.h.
foreach(program hotpath schedcalls)
  target_include_directories(${program} PRIVATE
                             $<TARGET_PROPERTY:kverdict_protocol,INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()

kverdict_test(workloads SOURCES histogram_test.cc LIBRARIES workload_support)
