pkg_check_modules(libvirt_qemu REQUIRED IMPORTED_TARGET libvirt-qemu)

kverdict_stage(vm
  SOURCES connection.cc console.cc device_tree.cc domain.cc host.cc hypervisor.cc initramfs.cc liveness.cc
          machine.cc machine_type.cc placement.cc port.cc procfs.cc progress.cc qemu.cc
          reservation.cc terminal.cc usage.cc watchdog.cc
  USES kernel protocol results target util
  LIBRARIES PkgConfig::libvirt PkgConfig::libvirt_qemu PkgConfig::libarchive PkgConfig::re2
            nlohmann_json::nlohmann_json pugixml::pugixml Threads::Threads ${FDT})
foreach(library counter liveness_export main_loop_lock tracer whole_turns)
  kverdict_preload(${library})
  add_dependencies(kverdict_vm ${library})
  install(TARGETS ${library} DESTINATION ${KVERDICT_LIB_DIR})
endforeach()
foreach(plugin counter tracer)
  target_include_directories(${plugin} PRIVATE $<TARGET_PROPERTY:kverdict_protocol,INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
kverdict_test(vm
  SOURCES console_test.cc machine_test.cc placement_test.cc progress_test.cc watchdog_test.cc
  LIBRARIES kverdict_vm PkgConfig::re2)
