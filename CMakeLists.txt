# For applications that embed copyext: see docs/guides/c.md. The project itself is built with make.
#
#   copyext::static     the library to link, with copyext.h
#   copyext::loadable   the loadable extension
cmake_minimum_required(VERSION 3.18)
project(copyext LANGUAGES C)

# An application that has SQLite or utf8proc already defines these targets first.
if(NOT TARGET SQLite::SQLite3)
  find_package(SQLite3 3.40 REQUIRED)
endif()
if(NOT TARGET utf8proc)
  find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
  find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
  add_library(utf8proc UNKNOWN IMPORTED)
  set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION "${UTF8PROC_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${UTF8PROC_INCLUDE_DIR}")
endif()
find_program(TCLSH NAMES tclsh tclsh8.6 tclsh86 REQUIRED)
find_program(SED sed REQUIRED)

file(GLOB scripts CONFIGURE_DEPENDS sql/*.sql)
set(generated)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  set(strings "${PROJECT_BINARY_DIR}/${name}_sql.inc")
  set(rule "${PROJECT_SOURCE_DIR}/packaging/c/sql_to_c.sed")
  add_custom_command(OUTPUT "${strings}" DEPENDS "${script}" "${rule}"
    COMMAND "${SED}" -f "${rule}" "${script}" > "${strings}" VERBATIM)
  list(APPEND generated "${strings}")
endforeach()

# Both libraries are made from the amalgamation, in which no internal name can clash with the
# application's.
file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ext/*.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ext/*.h)
set(amalgamation "${PROJECT_BINARY_DIR}/copyext.c")
add_custom_command(OUTPUT "${amalgamation}"
  COMMAND "${TCLSH}" packaging/c/amalgamate.tcl "ext {${PROJECT_BINARY_DIR}}" ${sources}
          > "${amalgamation}"
  DEPENDS ${sources} ${headers} ${generated} packaging/c/amalgamate.tcl
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
add_custom_target(copyext_amalgamation DEPENDS "${amalgamation}")
configure_file(ext/copyext.h include/copyext.h COPYONLY)

add_library(copyext_static STATIC "${amalgamation}")
target_compile_definitions(copyext_static PRIVATE SQLITE_CORE)
target_link_libraries(copyext_static PUBLIC SQLite::SQLite3)

# A loadable extension needs SQLite's headers alone: it calls the SQLite that loads it.
add_library(copyext_loadable MODULE "${amalgamation}")
target_include_directories(copyext_loadable PRIVATE
  "$<TARGET_PROPERTY:SQLite::SQLite3,INTERFACE_INCLUDE_DIRECTORIES>")
set_target_properties(copyext_loadable PROPERTIES PREFIX "" SUFFIX "${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(WIN32 OR APPLE)
  target_sources(copyext_loadable PRIVATE packaging/c/stay_loaded.c)
else()
  target_link_options(copyext_loadable PRIVATE LINKER:-z,nodelete)
endif()

foreach(kind static loadable)
  add_library(copyext::${kind} ALIAS copyext_${kind})
  add_dependencies(copyext_${kind} copyext_amalgamation)
  target_include_directories(copyext_${kind} PUBLIC "${PROJECT_BINARY_DIR}/include")
  target_link_libraries(copyext_${kind} PRIVATE utf8proc)
  set_target_properties(copyext_${kind} PROPERTIES OUTPUT_NAME copyext C_STANDARD 11
                        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endforeach()
