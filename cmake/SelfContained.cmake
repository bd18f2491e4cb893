# The tarball's build, in the environment that packaging/tarball/environment.yml describes.
#
# A worker loads kernels that the node's own compiler built, and those need the node's own C++
# library. So ours is linked statically and exports nothing, and so is all that rests on it. The
# unwinder stays shared, since an exception may pass through both.
add_link_options(-static-libstdc++ LINKER:--exclude-libs,ALL,--as-needed,-Bsymbolic)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(OPENSSL_USE_STATIC_LIBS ON)
set(ZLIB_USE_STATIC_LIBS ON)
# The build machine's headers are those of its own glibc.
set(CMAKE_IGNORE_PATH /usr/include /usr/local/include)

# The environment has only shared builds of these, but their headers hold all of their code.
find_path(ENVIRONMENT_HEADERS boost/version.hpp REQUIRED)
include_directories(SYSTEM ${ENVIRONMENT_HEADERS})
add_library(Boost::headers INTERFACE IMPORTED)
add_library(crosstune_static_fmt STATIC packaging/tarball/static_fmt.cpp)
target_compile_features(crosstune_static_fmt PUBLIC cxx_std_20)
add_library(fmt::fmt ALIAS crosstune_static_fmt)
add_library(spdlog::spdlog INTERFACE IMPORTED)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)

# Once OpenSSL has been found.
function(crosstune_use_node_certificates)
  add_library(crosstune_node_certificates STATIC packaging/tarball/node_certificates.cpp)
  target_compile_features(crosstune_node_certificates PRIVATE cxx_std_20)
  target_link_libraries(OpenSSL::Crypto INTERFACE crosstune_node_certificates)
  foreach(place area dir file)
    target_link_options(OpenSSL::Crypto INTERFACE LINKER:--wrap=X509_get_default_cert_${place})
  endforeach()
endfunction()
