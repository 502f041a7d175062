# Runs when a wheel is installed into its staging folder. Debian's Highway is a shared library only,
# so the wheel takes a copy. The copy has a name of its own, since the loader would otherwise give
# it to another package that wants another version, or give us theirs.
set(package $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/ringlet)
file(GET_RUNTIME_DEPENDENCIES MODULES ${package}/${module} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_INCLUDE_REGEXES "^libhwy" PRE_EXCLUDE_REGEXES ".")

function(patch file)
  execute_process(COMMAND ${patchelf} ${ARGN} ${package}/${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(files ${module})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REPLACE ".so" "-in-ringlet.so" own_name ${name})
  file(REAL_PATH ${library} library)
  file(COPY_FILE ${library} ${package}/${own_name})
  patch(${own_name} --set-soname ${own_name})
  list(APPEND files ${own_name})
  list(APPEND replacements --replace-needed ${name} ${own_name})
endforeach()

foreach(file IN LISTS files)
  if(replacements)
    patch(${file} ${replacements})
  endif()
  # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
  patch(${file} --force-rpath --set-rpath "$ORIGIN")
endforeach()
