# Gives torchdig::torchdig, the shared library, and torchdig::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/torchdig-targets.cmake)
