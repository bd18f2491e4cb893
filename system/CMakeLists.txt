crosstune_library(${CMAKE_CURRENT_SOURCE_DIR} PRIVATE OpenSSL::SSL ${CMAKE_DL_LIBS})
target_link_libraries(crosstune_system PUBLIC fmt::fmt Threads::Threads)
# File by file, so that the profiler, which applications load, does without OpenSSL.
set_target_properties(crosstune_system PROPERTIES UNITY_BUILD OFF)
