aclc_component(runtime SOURCES device.c image.c USES aclc_support)
