# aclc_add_kernels(TARGET SOURCES file... [TARGETS vulkan bifrost] [SUFFIX text] [OPTIONS option...]
#                  [VULKAN_OPTIONS option...] [BIFROST_OPTIONS option...])
#
# Compiles each NAME.cl to the header NAME.spv.h or NAME.bi.h, which TARGET can then include. If there is no such target,
# it becomes an interface library to link to. TARGETS defaults to vulkan. SUFFIX is added to NAME, in the
# header's name and in its symbols, so that another call can build the same source with other options.
cmake_policy(VERSION 3.20...3.25)

function(aclc_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUFFIX" "SOURCES;TARGETS;OPTIONS;VULKAN_OPTIONS;BIFROST_OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "aclc_add_kernels takes a target, and then SOURCES and the kernels' files")
  endif()
  if(NOT arg_TARGETS)
    set(arg_TARGETS vulkan)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(headers "")
  foreach(device IN LISTS arg_TARGETS)
    if(device STREQUAL "vulkan")
      set(extension spv)
      set(options ${arg_OPTIONS} ${arg_VULKAN_OPTIONS})
    elseif(device STREQUAL "bifrost")
      set(extension bi)
      set(options ${arg_OPTIONS} ${arg_BIFROST_OPTIONS})
    else()
      message(FATAL_ERROR "aclc_add_kernels: TARGETS takes vulkan and bifrost, not '${device}'")
    endif()
    foreach(source IN LISTS arg_SOURCES)
      cmake_path(ABSOLUTE_PATH source NORMALIZE)
      cmake_path(GET source STEM LAST_ONLY name)
      set(symbol "")
      if(arg_SUFFIX)
        string(APPEND name ${arg_SUFFIX})
        string(MAKE_C_IDENTIFIER ${name} identifier)
        set(symbol --symbol=${identifier})
      endif()
      set(header ${folder}/${name}.${extension}.h)
      get_property(is_made SOURCE ${header} PROPERTY GENERATED)
      if(is_made)
        message(FATAL_ERROR "aclc_add_kernels: ${name}.${extension}.h would be made twice; give one call a SUFFIX")
      endif()
      add_custom_command(OUTPUT ${header}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        COMMAND $<TARGET_FILE_DIR:aclc::aclspv>/acl${extension} ${options} ${symbol} ${source}
          --output-format=h -o ${header} -MD -MF ${header}.d
        DEPENDS ${source} aclc::aclspv
        DEPFILE ${header}.d
        COMMENT "Compiling ${name} for ${device}"
        VERBATIM)
      list(APPEND headers ${header})
    endforeach()
  endforeach()

  if(NOT TARGET ${target})
    add_library(${target} INTERFACE)
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${folder}>)
  else()
    target_include_directories(${target} PRIVATE ${folder})
  endif()
  # A target of its own, since `target` may belong to another directory, and may get several calls.
  set(count 1)
  while(TARGET ${target}_kernels_${count})
    math(EXPR count "${count} + 1")
  endwhile()
  add_custom_target(${target}_kernels_${count} DEPENDS ${headers})
  add_dependencies(${target} ${target}_kernels_${count})
endfunction()
