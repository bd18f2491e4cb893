# crosstune_commit(TARGET) gives TARGET `crosstune::cli::built_from()`. Git is asked at every build,
# and one small file is compiled again when its answer has changed.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(crosstune_commit target)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/built_from.cpp)
    add_custom_target(crosstune_commit
      COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      BYPRODUCTS ${output}
      COMMENT "Looking up the commit"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

# `git archive` writes the commit here; see .gitattributes.
set(commit "$Format:%H$")
set(changes "")
if(NOT commit MATCHES "^[0-9a-f]+$" AND EXISTS ${SOURCE}/.git)
  set(quietly WORKING_DIRECTORY ${SOURCE} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git rev-parse HEAD OUTPUT_VARIABLE commit ${quietly})
  execute_process(COMMAND git --no-optional-locks status --porcelain
    OUTPUT_VARIABLE changes ${quietly})
endif()

if(commit MATCHES "^[0-9a-f]+$")
  string(SUBSTRING ${commit} 0 12 commit)
  set(text "commit ${commit}")
  if(NOT changes STREQUAL "")
    string(APPEND text ", with uncommitted changes")
  endif()
else()
  set(text "commit unknown")
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[#include "clients/cli/built_from.hpp"
const char* crosstune::cli::built_from() { return "@text@"; }
]] @ONLY)
