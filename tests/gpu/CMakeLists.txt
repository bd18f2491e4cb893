add_library(crosstune_simt SHARED harness/simt.cpp)
target_link_libraries(crosstune_simt PUBLIC crosstune_options)
