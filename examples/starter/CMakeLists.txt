cmake_minimum_required(VERSION 4.4)
project(starter CXX)
include(CTest)

find_package(weft 0.1 REQUIRED)

add_library(tickets tickets.cc)
target_link_libraries(tickets PUBLIC weft::runtime)

add_executable(server server.cc)
target_link_libraries(server PRIVATE tickets weft::uring)

if(BUILD_TESTING)
  find_package(weft 0.1 REQUIRED COMPONENTS props)
  add_executable(tickets_test tickets_test.cc)
  target_link_libraries(tickets_test PRIVATE tickets weft::props)
  add_test(NAME tickets_test COMMAND tickets_test)
endif()
