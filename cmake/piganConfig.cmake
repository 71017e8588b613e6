# find_package(pigan) gives the target pigan::pigan. The project must enable the language C.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)
include("${CMAKE_CURRENT_LIST_DIR}/piganTargets.cmake")
