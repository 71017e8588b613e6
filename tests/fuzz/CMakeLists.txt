# libFuzzer targets, which need Clang; run.sh builds and runs them. They hold only the modules that parse.
file(GLOB parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/base/*.c ${PROJECT_SOURCE_DIR}/src/parallel/*.c
     ${PROJECT_SOURCE_DIR}/src/kernels/vector.c ${PROJECT_SOURCE_DIR}/src/io/*.c ${PROJECT_SOURCE_DIR}/src/expr/*.c
     ${PROJECT_SOURCE_DIR}/src/problem/*.c)
add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${parsers})
# Listed a second time, these files would be analysed twice in one call of clang-tidy.
set_target_properties(fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(fuzzed PUBLIC pigan_options)
target_compile_options(fuzzed PUBLIC -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)
foreach(parser expression run_file table)
  add_executable(fuzz_${parser} EXCLUDE_FROM_ALL ${parser}.c)
  target_link_libraries(fuzz_${parser} PRIVATE fuzzed)
endforeach()
