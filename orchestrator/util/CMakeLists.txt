kverdict_stage(util
  SOURCES error.cc files.cc interrupt.cc lock.cc parallel.cc process.cc sha256.cc text.cc
  LIBRARIES Boost::filesystem OpenSSL::Crypto Threads::Threads)
kverdict_test(util
  SOURCES files_test.cc process_test.cc text_test.cc
  LIBRARIES kverdict_util)
