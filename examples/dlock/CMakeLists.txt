# cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(dlock_examples C CXX)

find_package(dlock 0.1 REQUIRED)

foreach(source cache_fill.c leader.c transfer.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE dlock::dlock) # Or dlock::static.
endforeach()
