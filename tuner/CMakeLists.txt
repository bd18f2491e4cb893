find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Distributions ship it without a CMake package.
find_path(UTF8PROC_HEADERS utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

crosstune_library(crosstune_tuner)
crosstune_embed(crosstune_tuner suite_files ${PROJECT_SOURCE_DIR}/kernels/suite)
target_link_libraries(crosstune_tuner
  PUBLIC crosstune_schema crosstune_portable
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB ${UTF8PROC_LIBRARY})
target_include_directories(crosstune_tuner SYSTEM PRIVATE ${UTF8PROC_HEADERS})
# For its one user alone, which is unusably slow when it is not optimised.
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(search/gaussian_process.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-isystem;${eigen_headers}")
