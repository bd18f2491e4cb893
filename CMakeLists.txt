cmake_minimum_required(VERSION 3.22)
project(crosstune VERSION 0.1.0 LANGUAGES C CXX)

option(CROSSTUNE_TESTS "Build the tests" ON)
option(CROSSTUNE_WERROR "Treat warnings as errors" OFF)
set(CROSSTUNE_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

include(cmake/Library.cmake)
include(cmake/Embed.cmake)

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)
find_package(spdlog REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(schema)
add_subdirectory(kernels)
add_subdirectory(tuner)
add_subdirectory(server)
add_subdirectory(agent)
add_subdirectory(clients)
add_subdirectory(clients/dashboard)

include(cmake/Install.cmake)

if(CROSSTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
