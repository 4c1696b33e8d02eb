# Start-up is most of a compile, so the program is static and at a fixed address: nothing is loaded or relocated.
add_executable(aclspv main.c)
add_executable(aclc::aclspv ALIAS aclspv)
target_link_libraries(aclspv PRIVATE aclc_compile)
set_target_properties(aclspv PROPERTIES POSITION_INDEPENDENT_CODE OFF)
if(NOT ACLC_SANITIZE) # the sanitizers' run-time libraries need dynamic linking, and to see every allocation
  target_sources(aclspv PRIVATE huge_pages.c small_blocks.c)
  target_link_options(aclspv PRIVATE -static LINKER:--wrap=malloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=free)
endif()
target_link_options(aclspv PRIVATE LINKER:-z,max-page-size=0x200000) # see huge_pages.c

set(order ${CMAKE_CURRENT_SOURCE_DIR}/symbols.order)
target_link_options(aclspv PRIVATE LINKER:--symbol-ordering-file=${order} LINKER:--no-warn-symbol-ordering)
set_target_properties(aclspv PROPERTIES LINK_DEPENDS ${order})

add_custom_command(TARGET aclspv POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink aclspv $<TARGET_FILE_DIR:aclspv>/aclbi)
add_custom_target(aclbi DEPENDS aclspv)
