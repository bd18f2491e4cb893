find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Distributions ship it without a CMake package.
find_path(UTF8PROC_HEADERS utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

crosstune_library(expression USES schema)
crosstune_library(kernel USES expression portable)
crosstune_library(space USES kernel)
crosstune_library(statistics USES space)
crosstune_library(manifest USES space PRIVATE nlohmann_json::nlohmann_json)
crosstune_library(package USES manifest PRIVATE nlohmann_json::nlohmann_json)
crosstune_library(exchange USES statistics PRIVATE ZLIB::ZLIB ${UTF8PROC_LIBRARY})
crosstune_library(search USES exchange)
crosstune_library(regions USES package search PRIVATE nlohmann_json::nlohmann_json)
crosstune_library(analysis USES exchange)
crosstune_library(lookup USES analysis)
crosstune_library(figures USES schema)

crosstune_embed(crosstune_package suite_files ${PROJECT_SOURCE_DIR}/kernels/suite)
target_include_directories(crosstune_exchange SYSTEM PRIVATE ${UTF8PROC_HEADERS})
# For its one user alone, which is unusably slow when it is not optimised.
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(search/gaussian_process.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-isystem;${eigen_headers}")
