kverdict_preload(ill_timed)

# Black-box runs of the binary. Each works in a folder of its own name here in the build tree.
foreach(name cli stored mail hotplug reports replay turns faults evidence shell interruption own-program unprivileged review
             verdicts audit cost)
  add_test(NAME e2e-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
  set_tests_properties(e2e-${name} PROPERTIES LABELS e2e TIMEOUT 1500 RESOURCE_LOCK guests
                       ENVIRONMENT "KVERDICT=$<TARGET_FILE:kverdict>;WORK=${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
set_tests_properties(e2e-hotplug PROPERTIES FIXTURES_SETUP hotplug)
set_tests_properties(e2e-reports e2e-replay PROPERTIES FIXTURES_REQUIRED hotplug)

# Beside the guests, it fills the moments at which they leave a core idle. With autogroup, nice
# counts only within a session, and each build has its own.
add_test(NAME lint COMMAND setsid --wait sh -c "echo 10 >/proc/self/autogroup; exec nice \"$0\""
                           ${PROJECT_SOURCE_DIR}/scripts/lint)
set_tests_properties(lint PROPERTIES LABELS lint TIMEOUT 1800 COST 1000)
