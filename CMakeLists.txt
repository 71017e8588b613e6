cmake_minimum_required(VERSION 3.18)
project(pigan VERSION 0.1.1 DESCRIPTION "Learns random fields from sensor snapshots under a differential equation"
        LANGUAGES C)

option(PIGAN_WERROR "Treat warnings as errors" OFF)
option(PIGAN_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(PIGAN_XSMM "Use LIBXSMM for small matrix products where it is installed" ON)
option(PIGAN_PORTABLE "Leave out the AVX2 and AVX-512 versions of the vector loops" OFF)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CHECK QUIET check)
endif()
option(BUILD_TESTING "Build the tests (needs Check; the default where it is installed)" ${CHECK_FOUND})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_library(pigan_options INTERFACE)
target_include_directories(pigan_options INTERFACE src include)
target_compile_definitions(pigan_options INTERFACE _GNU_SOURCE PIGAN_VERSION="${PROJECT_VERSION}"
                           $<$<BOOL:${PIGAN_PORTABLE}>:PIGAN_PORTABLE>)
# Without errno and traps the compiler may vectorise square roots and selections; values stay IEEE.
target_compile_options(pigan_options INTERFACE -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                       -Wformat=2 -Wno-format-nonliteral -Wvla -fopenmp-simd -fno-math-errno -fno-trapping-math
                       $<$<BOOL:${PIGAN_WERROR}>:-Werror>)
target_link_libraries(pigan_options INTERFACE pigan_dependencies)
if(PIGAN_SANITIZE)
  target_compile_options(pigan_options INTERFACE -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(pigan_options INTERFACE -fsanitize=address,undefined)
endif()

# Files named *_real.c are written over the type `real` and compiled twice: as float here, as double below.
file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(pigan_objects OBJECT ${sources})
target_link_libraries(pigan_objects PRIVATE pigan_options)

file(GLOB real_sources CONFIGURE_DEPENDS src/*/*_real.c)
add_library(pigan_objects_double OBJECT ${real_sources})
target_compile_definitions(pigan_objects_double PRIVATE REAL_IS_DOUBLE)
target_link_libraries(pigan_objects_double PRIVATE pigan_options)

add_library(pigan_core STATIC $<TARGET_OBJECTS:pigan_objects> $<TARGET_OBJECTS:pigan_objects_double>)
target_link_libraries(pigan_core PUBLIC pigan_options)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(pigan ${cli_sources})
target_link_libraries(pigan PRIVATE pigan_core)

add_library(pigan_library SHARED $<TARGET_OBJECTS:pigan_objects> $<TARGET_OBJECTS:pigan_objects_double>)
set_target_properties(pigan_library PROPERTIES OUTPUT_NAME pigan EXPORT_NAME pigan VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(pigan_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pigan_library PUBLIC MPI::MPI_C PRIVATE pigan_options)
target_link_options(pigan_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                    LINKER:--no-undefined)

add_executable(pigan_example examples/sample/sample.c)
target_link_libraries(pigan_example PRIVATE pigan_library)

include(cmake/Install.cmake)

# bench/NAME.c is the target pigan_bench_NAME. They are built with the tests, so that they keep compiling.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(file IN LISTS benchmarks)
  get_filename_component(name ${file} NAME_WE)
  add_executable(pigan_bench_${name} ${file})
  target_link_libraries(pigan_bench_${name} PRIVATE $<IF:$<STREQUAL:${name},api>,pigan_library,pigan_core>)
  if(NOT BUILD_TESTING)
    set_target_properties(pigan_bench_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
