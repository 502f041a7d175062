# A hash of the sources that decide what a GPU runs. It keys the kernel cache, so that no build
# uses another's kernels. Included, this file defines ringlet_add_source_hash; run, it writes the
# source file that holds the hash.
get_filename_component(source_folder ${CMAKE_CURRENT_LIST_DIR}/../src ABSOLUTE)
set(patterns backends core emit ir kernels math plan runtime)
list(TRANSFORM patterns REPLACE ".+" "${source_folder}/\\0/*pp")

if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE files ${patterns})
  foreach(path IN LISTS files)
    file(SHA256 ${path} one)
    string(SHA256 hash "${hash}${one}")
  endforeach()
  string(SUBSTRING ${hash} 0 32 hash)
  file(WRITE ${RESULT}
    "namespace ringlet::runtime {\nconst char* source_hash() { return \"${hash}\"; }\n}\n")
  return()
endif()

function(ringlet_add_source_hash target)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(result ${CMAKE_CURRENT_BINARY_DIR}/source_hash.cc)
  add_custom_command(OUTPUT ${result}
    COMMAND ${CMAKE_COMMAND} -DRESULT=${result} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} VERBATIM)
  target_sources(${target} PRIVATE ${result})
endfunction()
