aclc_component(interface SOURCES image.c signature.c USES aclc_support)
