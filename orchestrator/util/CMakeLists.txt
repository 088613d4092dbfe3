kverdict_stage(util
  SOURCES error.cc files.cc installation.cc interrupt.cc lock.cc numbered_folder.cc ordered_pool.cc parallel.cc
          process.cc sha256.cc text.cc
  LIBRARIES $<TARGET_NAME_IF_EXISTS:Boost::process> Boost::filesystem OpenSSL::Crypto Threads::Threads)
target_compile_definitions(kverdict_util PRIVATE KVERDICT_GUEST_DIR="${KVERDICT_GUEST_DIR}"
                           KVERDICT_DATA_DIR="${KVERDICT_DATA_DIR}" KVERDICT_LIB_DIR="${KVERDICT_LIB_DIR}")
kverdict_test(util
  SOURCES files_test.cc numbered_folder_test.cc ordered_pool_test.cc process_test.cc text_test.cc
  LIBRARIES kverdict_util)
