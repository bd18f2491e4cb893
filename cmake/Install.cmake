# cmake --install BUILD --prefix DIR. Only the systemd units name DIR, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/crosstune)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(fortran_dir ${CMAKE_INSTALL_DATADIR}/crosstune/fortran)
set(CROSSTUNE_INSTALL_PYTHONDIR ${CMAKE_INSTALL_LIBDIR}/crosstune/python CACHE STRING
  "Where the Python package goes, under the prefix")
set(staging ${PROJECT_BINARY_DIR}/package)

install(TARGETS crosstune)
if(TARGET crosstune-transform)
  install(TARGETS crosstune-transform)
endif()
# Libraries from modules, Spack or Conda are not on the loader's path.
foreach(target crosstune crosstune-transform crosstune_client)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

set_target_properties(crosstune_client PROPERTIES EXPORT_NAME client)
set_target_properties(crosstune_portable PROPERTIES EXPORT_NAME portable)
if(CROSSTUNE_SANITIZE)
  # A program that links the library must have the sanitizers' runtime first.
  target_link_options(crosstune_client INTERFACE -fsanitize=${CROSSTUNE_SANITIZE})
  set(pc_sanitize " -fsanitize=${CROSSTUNE_SANITIZE}")
endif()
install(TARGETS crosstune_client crosstune_portable EXPORT crosstune
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY kernels/include/ clients/cpp/include/ TYPE INCLUDE)
# A module file serves only the compiler that made it, so programs compile the source themselves.
install(FILES clients/cpp/fortran/crosstune.f90 DESTINATION ${fortran_dir})

install(EXPORT crosstune NAMESPACE crosstune:: FILE crosstune-targets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/crosstune-config.cmake.in ${staging}/crosstune-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS fortran_dir CMAKE_INSTALL_BINDIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${staging}/crosstune-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${staging}/crosstune-config.cmake ${staging}/crosstune-config-version.cmake
  DESTINATION ${package_dir})

foreach(kind INCLUDEDIR DATADIR)
  file(RELATIVE_PATH pc_${kind} ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
configure_file(cmake/crosstune.pc.in ${staging}/crosstune.pc @ONLY)
install(FILES ${staging}/crosstune.pc DESTINATION ${pkgconfig_dir})

# With its own copy of the library, the package's folder is all that a program needs.
install(DIRECTORY clients/python/crosstune DESTINATION ${CROSSTUNE_INSTALL_PYTHONDIR}
  PATTERN __pycache__ EXCLUDE)
install(FILES clients/python/pyproject.toml DESTINATION ${CROSSTUNE_INSTALL_PYTHONDIR})
install(FILES $<TARGET_FILE:crosstune_client> DESTINATION ${CROSSTUNE_INSTALL_PYTHONDIR}/crosstune
  RENAME libcrosstune.so)

if(NOT CMAKE_CROSSCOMPILING)
  set(shells bash zsh fish)
  set(places bash-completion/completions/crosstune zsh/site-functions/_crosstune
    fish/vendor_completions.d/crosstune.fish)
  set(scripts "")
  foreach(shell place IN ZIP_LISTS shells places)
    add_custom_command(OUTPUT ${staging}/completion.${shell}
      COMMAND crosstune completion ${shell} > ${staging}/completion.${shell}
      DEPENDS crosstune)
    list(APPEND scripts ${staging}/completion.${shell})
    cmake_path(GET place PARENT_PATH folder)
    cmake_path(GET place FILENAME name)
    install(FILES ${staging}/completion.${shell} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder}
      RENAME ${name})
  endforeach()
endif()
# All that the install rules need, without the tests.
add_custom_target(installable ALL DEPENDS ${scripts})
add_dependencies(installable crosstune crosstune_client)

configure_file(cmake/InstallUnits.cmake.in ${staging}/InstallUnits.cmake @ONLY)
install(SCRIPT ${staging}/InstallUnits.cmake)

install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
# The command has the suite compiled in. These are to read, and to start kernels from.
install(DIRECTORY kernels/suite DESTINATION ${CMAKE_INSTALL_DATADIR}/crosstune)
