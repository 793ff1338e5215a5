# A project of its own, built against an installed torchdig.
cmake_minimum_required(VERSION 3.18)
project(example C)
find_package(torchdig REQUIRED)

add_executable(example example.c)
target_link_libraries(example PRIVATE torchdig::torchdig)

add_executable(example_static example.c)
target_link_libraries(example_static PRIVATE torchdig::static)
