kverdict_stage(cli
  SOURCES cache_command.cc debugger.cc doctor_command.cc nightly_commands.cc plan_command.cc progress.cc
          review_commands.cc run_command.cc session.cc shell_command.cc shell_streams.cc stored_commands.cc
  USES cluster explain history review reports
  LIBRARIES PkgConfig::re2)
target_compile_definitions(kverdict_cli PUBLIC KVERDICT_VERSION="${PROJECT_VERSION}")

add_executable(kverdict main.cc)
target_link_libraries(kverdict PRIVATE kverdict_cli CLI11::CLI11)
target_compile_options(kverdict PRIVATE -O0)  # Optimising CLI11 takes longer than it ever saves.
set_target_properties(kverdict PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
_kverdict_host_target(kverdict)
add_dependencies(product kverdict)
install(TARGETS kverdict DESTINATION bin)

foreach(folder auditor kernels matrices patches schemas)
  kverdict_data(${folder})
endforeach()
