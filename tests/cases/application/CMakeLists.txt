cmake_minimum_required(VERSION 3.18)
project(application C CXX)
set(CMAKE_CXX_STANDARD 17)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

find_package(crosstune 0.1 REQUIRED)

add_executable(ask_cpp ask.cpp)
target_compile_options(ask_cpp PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(ask_cpp PRIVATE crosstune::client)

if(CMAKE_Fortran_COMPILER)
  add_executable(ask_fortran ask.f90)
  target_link_libraries(ask_fortran PRIVATE crosstune::fortran)
endif()
