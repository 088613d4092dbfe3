# The targets guests-arm64 and guests-ppc64le. They need cross compilers, so nothing else builds them.

foreach(pair arm64:aarch64 ppc64le:powerpc64le)
  string(REPLACE : ";" pair ${pair})
  list(GET pair 0 architecture)
  list(GET pair 1 processor)
  add_custom_target(guests-${architecture}
    COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR}/cmake/guests -B for-${architecture} -G Ninja
            --log-level=WARNING -DROOT=${PROJECT_SOURCE_DIR} -DARCHITECTURE=${architecture}
            -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER=${processor}-linux-gnu-g++
            -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
    COMMAND ${CMAKE_COMMAND} --build for-${architecture}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${KVERDICT_GUEST_DIR}-${architecture} DESTINATION libexec
          USE_SOURCE_PERMISSIONS OPTIONAL)
endforeach()
