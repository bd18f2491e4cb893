# Bundles the dashboard if its packages are installed (scripts/setup.sh runs `npm ci`), and else
# embeds nothing. esbuild is a native program, so this step needs neither Node nor a network.
file(GLOB candidates CONFIGURE_DEPENDS node_modules/@esbuild/*/bin/esbuild)
set(esbuild "")
foreach(candidate IN LISTS candidates)
  execute_process(COMMAND ${candidate} --version RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(esbuild ${candidate})
  endif()
endforeach()

# The reports' types, for tsc and eslint. The bundle does not need them.
set(types ${CMAKE_CURRENT_SOURCE_DIR}/src/api/types.d.ts)
add_executable(print_openapi EXCLUDE_FROM_ALL tools/print_openapi.cpp)
target_link_libraries(print_openapi PRIVATE crosstune_schema)
add_custom_target(dashboard_types
  COMMAND node tools/write_types.js $<TARGET_FILE:print_openapi> ${types}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Writing the dashboard's types"
  VERBATIM)

if(NOT esbuild)
  message(NOTICE "crosstune: building without the dashboard; docs/dashboard.md says how to add it")
  crosstune_embed(crosstune_cli dashboard_files ${CMAKE_CURRENT_BINARY_DIR}/none)
  return()
endif()

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(outputs index.html icon.svg main.js plot_marks.js main.css licences.txt)
list(TRANSFORM outputs PREPEND ${bundle}/)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
list(REMOVE_ITEM sources ${types})
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${esbuild} src/main.tsx src/index.html src/icon.svg --bundle --minify --target=es2022
          --format=esm --splitting --chunk-names=[name]
          --loader:.html=copy --loader:.svg=copy --log-level=warning --outdir=${bundle}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${bundle}/licences.txt -P licences.cmake
  DEPENDS ${sources} package-lock.json tsconfig.json licences.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the dashboard"
  VERBATIM)
crosstune_embed(crosstune_cli dashboard_files ${bundle} ${outputs})
