# unit/*.c run on one rank and mpi/*.c on 1, 2 and 3. cli/*.sh drive the program, whose path is their argument.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC PROJECT_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC pigan_core PkgConfig::CHECK)

set(environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 ASAN_OPTIONS=detect_leaks=0)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(user STREQUAL "0")
  list(APPEND environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endif()

# Ranks that share a core with another test wait for one another at every message, so each test states its cores.
function(pigan_test name cores)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS ${cores} ENVIRONMENT "${environment}")
endfunction()

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c mpi/*.c cli/*.sh)
foreach(file IN LISTS tests)
  string(REGEX REPLACE "^(.*)/(.*)\\..*$" "\\1_\\2" name ${file})
  if(file MATCHES "^cli/")
    pigan_test(${name} 2 bash ${CMAKE_CURRENT_SOURCE_DIR}/${file} $<TARGET_FILE:pigan>)
    continue()
  endif()
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE test_support)
  if(file MATCHES "^unit/")
    pigan_test(${name} 1 ${name})
  else()
    foreach(ranks 1 2 3)
      pigan_test(${name}_${ranks} ${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                 $<TARGET_FILE:${name}>)
    endforeach()
  endif()
endforeach()

add_subdirectory(fuzz)
