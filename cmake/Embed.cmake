# crosstune_embed(TARGET FUNCTION FOLDER [FILE]...) compiles the files under FOLDER into TARGET,
# behind `const Files& FUNCTION()` in its namespace, so that one binary is all that a node needs.
# Name the FILEs if the build makes them.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(crosstune_embed target function folder)
    string(REPLACE crosstune_ "" namespace ${target})
    set(files ${ARGN})
    if(NOT files)
      file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
    endif()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DNAMESPACE=${namespace} -DFUNCTION=${function} -DFOLDER=${folder}
              -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    # A target of its own, since a generated source waits for all that its target links.
    add_library(crosstune_${function} STATIC ${output})
    target_link_libraries(crosstune_${function} PRIVATE crosstune_options)
    set_target_properties(crosstune_${function} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${target} PRIVATE crosstune_${function})
  endfunction()
  return()
endif()

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} hex HEX)
  file(SIZE ${FOLDER}/${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", std::string(\"${escaped}\", ${size})},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"schema/bundle.hpp\"
namespace crosstune::${NAMESPACE} {
const Files& ${FUNCTION}() {
  static const Files files{
${entries}  };
  return files;
}
}
")
